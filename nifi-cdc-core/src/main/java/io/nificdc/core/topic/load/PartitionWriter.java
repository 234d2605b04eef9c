package io.nificdc.core.topic.load;

import io.nificdc.core.model.UnavailableException;
import io.nificdc.core.topic.Broker;
import io.nificdc.core.topic.Partition;
import io.nificdc.core.topic.TopicSettings;
import io.nificdc.core.topic.TopicTable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The slow side of a partition: all that waits for the destination or the broker. Its methods run on worker threads. */
final class PartitionWriter {
    record Opened(TopicTable.Lane lane, String topicId, Resumption resumption) {}

    private final Partition partition;
    private final TopicTable table;
    private final Broker broker;
    private final TopicSettings settings;
    private final Consumer<String> losses;
    private @Nullable Opened opened;
    private boolean closed;

    PartitionWriter(
            Partition partition, TopicTable table, Broker broker, TopicSettings settings, Consumer<String> losses) {
        this.partition = partition;
        this.table = table;
        this.broker = broker;
        this.settings = settings;
        this.losses = losses;
    }

    synchronized Opened open() {
        closeLane();
        if (closed) {
            throw new UnavailableException("the partition has gone to another consumer");
        }
        String topicId = broker.topicId(partition.topic())
                .orElseThrow(() -> new UnavailableException("the topic does not exist"));
        TopicTable.Lane lane = table.open(partition, topicId, broker.masks(partition.topic()), losses);
        try {
            opened = new Opened(
                    lane,
                    topicId,
                    Resumption.of(
                            lane,
                            topicId,
                            broker.bookmark(settings.group(), partition),
                            broker.bounds(partition),
                            settings.reset()));
            return opened;
        } finally {
            if (opened == null) {
                lane.close();
            }
        }
    }

    /** A consumer reads on at the same offset in a topic that has been created again. The rows were read before this check. */
    synchronized void append(Shipment shipment) {
        Opened current = opened;
        if (current == null
                || broker.topicId(partition.topic())
                        .filter(id -> !id.equals(current.topicId))
                        .isPresent()) {
            throw new UnavailableException("the topic has been created again");
        }
        current.lane.append(shipment.parts());
    }

    synchronized void close() {
        closed = true;
        closeLane();
    }

    private void closeLane() {
        Opened last = opened;
        opened = null;
        if (last != null) {
            last.lane.close();
        }
    }
}
