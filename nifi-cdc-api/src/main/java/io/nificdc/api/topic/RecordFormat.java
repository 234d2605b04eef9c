package io.nificdc.api.topic;

import io.nificdc.api.error.UnavailableException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How bytes become content. Its parts throw {@link BadRecordException}, or {@link UnavailableException} while a registry is away. Not thread-safe. */
public record RecordFormat(Decoder keys, Decoder values, Transform transform) {
    @FunctionalInterface
    public interface Decoder {
        /**
         * One payload for each row. Most formats have just one.
         *
         * @param subject the topic with -key or -value after it, as a registry names their schemas
         */
        List<Payload> decode(String subject, byte[] bytes);
    }

    /** A decoded record. A key or a value that is null stays null. */
    public record Entry(
            Partition partition,
            long offset,
            long millis,
            Payload key,
            Payload value,
            Map<String, @Nullable Object> headers) {}

    @FunctionalInterface
    public interface Transform {
        /** Empty if the record is filtered out. Throws {@link MaskException} if a mask seems to miss one of its fields. */
        Optional<Entry> apply(Entry entry);
    }

    public RecordFormat withValues(Decoder other) {
        return new RecordFormat(keys, other, transform);
    }
}
