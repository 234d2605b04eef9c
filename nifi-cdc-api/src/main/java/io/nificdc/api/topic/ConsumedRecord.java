package io.nificdc.api.topic;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record as the broker stores it, before decoding.
 *
 * @param timestamp in milliseconds since the epoch
 * @param timestampType CreateTime or LogAppendTime, or null if the record has no timestamp
 * @param value null in a tombstone
 */
public record ConsumedRecord(
        long offset,
        long timestamp,
        @Nullable String timestampType,
        byte @Nullable [] key,
        byte @Nullable [] value,
        List<Header> headers) {
    public record Header(String name, byte @Nullable [] value) {}
}
