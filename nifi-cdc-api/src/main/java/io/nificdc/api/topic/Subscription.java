package io.nificdc.api.topic;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/** One member of a consumer group. It sees only committed records, and is not thread-safe. */
public interface Subscription extends AutoCloseable {
    /** Receives a subscription's events, on the thread that calls {@link #poll}. */
    interface Listener {
        /** Reports a new partition, which stays paused until it is passed to {@link #resumeOnly}. */
        void assigned(Partition partition);

        void revoked(Partition partition);

        /** Reports that a rebalance has finished, even if it gave this member no partition. */
        void joined();

        /** Reports that the broker no longer has the offset that was being read. */
        void offsetOutOfRange(Partition partition, OptionalLong truncatedTo);

        /**
         * Delivers records. The {@code next} offset is past them, and past any transaction markers and aborted records
         * that follow them.
         */
        void received(Partition partition, List<ConsumedRecord> records, long next);
    }

    void poll(Duration timeout);

    void seek(Partition partition, long offset);

    /** Resumes these partitions and pauses all others. */
    void resumeOnly(Set<Partition> partitions);

    /** Returns how many offsets remain to be fetched, if that is known. */
    OptionalLong fetchLag(Partition partition);

    void commit(Map<Partition, Broker.GroupOffset> groupOffsets);

    /** Commits without waiting. The caller does not learn of a failure. */
    void commitAsync(Map<Partition, Broker.GroupOffset> groupOffsets);

    @Override
    void close();
}
