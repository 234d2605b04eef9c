package io.nificdc.api.topic;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/** One member of a consumer group, which sees only committed records. Not thread-safe. */
public interface Subscription extends AutoCloseable {
    /** Called from {@link #poll}. */
    interface Listener {
        /** It stays paused until it is asked for. */
        void assigned(Partition partition);

        void revoked(Partition partition);

        /** The group has shared its partitions out, and this member may have got none. */
        void joined();

        /** The broker no longer has the place that was being read. */
        void lostPlace(Partition partition, OptionalLong truncatedTo);

        /** The {@code next} offset is past the records, and past any markers and aborted records behind them. */
        void received(Partition partition, List<ConsumedRecord> messages, long next);
    }

    void poll(Duration patience);

    void seek(Partition partition, long offset);

    /** Pauses all others. */
    void readOnly(Set<Partition> partitions);

    /** How many offsets are still to be fetched, if that is known. */
    OptionalLong unread(Partition partition);

    void commit(Map<Partition, Broker.Bookmark> bookmarks);

    /** Does not wait, and may fail unnoticed. */
    void commitSoon(Map<Partition, Broker.Bookmark> bookmarks);

    @Override
    void close();
}
