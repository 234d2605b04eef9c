package io.nificdc.engine.topic;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.topic.ConsumedRecord;
import io.nificdc.api.topic.Partition;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Sends one partition's bad records to the dead-letter topic. Only the polling thread calls this class. */
final class DeadLetterSender {
    private final Partition partition;
    private final ConsumerContext context;

    /** The offsets that have been sent and may be read again, so that a re-read does not send them twice. */
    private final NavigableSet<Long> sentOffsets = new TreeSet<>();

    DeadLetterSender(Partition partition, ConsumerContext context) {
        this.partition = partition;
        this.context = context;
    }

    boolean isEnabled() {
        return context.settings().deadLetterTopic() != null;
    }

    /** Sends a record and waits until it is durable. Returns false if it had been sent before. */
    boolean sendOnce(ConsumedRecord record, String reason) {
        if (sentOffsets.contains(record.offset())) {
            return false;
        }
        String topic = requireNonNull(context.settings().deadLetterTopic());
        context.broker().sendDeadLetter(topic, partition, record, reason);
        context.warnings().countDeadLetter(partition, record.offset(), reason);
        sentOffsets.add(record.offset());
        return true;
    }

    /** Forgets the offsets before a stored record, because they will not be read again. */
    void forgetBefore(long storedOffset) {
        sentOffsets.headSet(storedOffset).clear();
    }
}
