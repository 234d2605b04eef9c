package io.nificdc.api.topic;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.health.CheckResult;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiConsumer;

/** A Kafka cluster. Thread-safe. Passing trouble is an {@link UnavailableException}. */
public interface Broker extends AutoCloseable {
    /** The first offset that a partition still has, and the one that its next record will get. */
    record Bounds(long first, long end) {}

    /**
     * How a partition stands for a consumer.
     *
     * @param end the offset after its last committed record
     */
    record Extent(String topicId, long first, long end) {}

    /**
     * A consumer group's offset.
     *
     * @param note what the consumer left with it
     */
    record Bookmark(long offset, String note) {}

    /** Holds no secret. */
    String uri();

    /** A sentence for the user if the connection leaves this machine without TLS. */
    Optional<String> tlsWarning();

    /** Reports faults rather than throwing them. */
    List<CheckResult> check(TopicSelection topics);

    /** Those that exist, in order. */
    List<String> topics(TopicSelection selection);

    /** Changes when a topic is created again. Empty if it does not exist. */
    Optional<String> topicId(String topic);

    Bounds bounds(Partition partition);

    /** Leaves out those that do not exist, or whose broker does not answer within seconds. */
    Map<Partition, Extent> extents(Set<Partition> partitions);

    /** That of the first record with a later timestamp, if there is one. */
    OptionalLong firstOffsetAfter(Partition partition, long millis);

    Optional<Bookmark> bookmark(String group, Partition partition);

    Subscription subscribe(String group, TopicSelection topics, Subscription.Listener listener);

    RecordFormat newFormat();

    /** Throws {@link MaskException} if a mask that is for no topic seems to be meant for this one. */
    Masks masks(String topic, Masks.Sample sample);

    /** Hands over some of a topic's newest records, and moves no group's offset. */
    void sample(String topic, BiConsumer<Partition, ConsumedRecord> reader);

    /** Returns once the record is durable there. */
    void sendDeadLetter(String topic, Partition origin, ConsumedRecord message, String reason);

    @Override
    void close();
}
