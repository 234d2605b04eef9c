package io.nificdc.engine.topic;

import io.nificdc.api.topic.BadRecordException;
import io.nificdc.api.topic.Broker;
import io.nificdc.api.topic.Masks;
import io.nificdc.api.topic.RecordFormat;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Reads the newest records of a topic, and decodes them without transforming them. */
public final class TopicSample {
    private TopicSample() {}

    /** Returns a topic's masks, set up to check themselves against its newest records. */
    public static Masks masks(Broker broker, String topic) {
        return broker.masks(topic, reader -> read(broker, broker.newFormat(), topic, reader));
    }

    /** Passes the records to the reader, and returns how many it accepted without a {@link BadRecordException}. */
    public static int read(Broker broker, RecordFormat format, String topic, Consumer<RecordFormat.Entry> reader) {
        AtomicInteger records = new AtomicInteger();
        RecordFormat toReader = new RecordFormat(format.keys(), format.values(), entry -> {
            reader.accept(entry);
            records.incrementAndGet();
            return Optional.empty();
        });
        broker.sample(topic, (partition, record) -> {
            try {
                new RecordConverter(partition, "", toReader, TopicSettings.Tombstones.KEEP).convert(record, 0);
            } catch (BadRecordException e) {
                // A bad record gives no row, so it tells nothing about the masks.
            }
        });
        return records.get();
    }
}
