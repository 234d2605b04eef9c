package io.nificdc.api.topic;

import io.nificdc.api.error.UnavailableException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The decoders and the transform that turn a record's bytes into content. They throw {@link BadRecordException} for a
 * bad record, and {@link UnavailableException} while a schema registry is unreachable. They are not thread-safe.
 */
public record RecordFormat(Decoder keys, Decoder values, Transform transform) {
    @FunctionalInterface
    public interface Decoder {
        /**
         * Returns one payload for each row. Most formats return exactly one.
         *
         * @param subject the topic followed by -key or -value, which is how a schema registry names their schemas
         */
        List<Payload> decode(String subject, byte[] bytes);
    }

    /** A decoded record. A null key or value has a payload with null content. */
    public record Entry(
            Partition partition,
            long offset,
            long timestamp,
            Payload key,
            Payload value,
            Map<String, @Nullable Object> headers) {}

    @FunctionalInterface
    public interface Transform {
        /**
         * Returns the transformed record, or empty if it is filtered out.
         *
         * @throws MaskException if a mask seems to be meant for one of the record's fields but misses it
         */
        Optional<Entry> apply(Entry entry);
    }

    public RecordFormat withValues(Decoder other) {
        return new RecordFormat(keys, other, transform);
    }
}
