package io.nificdc.connectors.snowflake.load;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.support.Backoff;
import io.nificdc.api.support.Polling;
import io.nificdc.connectors.jdbc.ConcurrentStatements;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Sends each batch on its table's channel, without waiting for the earlier ones to commit. A table gets a further
 * channel only while another thread is sending on the first.
 */
final class StreamingLoader implements Loader {
    static final Duration COMMIT_PATIENCE = Duration.ofMinutes(5);
    static final Backoff COMMIT_POLLS = new Backoff(Duration.ofMillis(50), Duration.ofSeconds(1));

    private static final Duration IDLE_LIFE = Duration.ofMinutes(10);
    private static final int RELEASES_AT_ONCE = 16;

    /** Snowflake limits the number of channels, so their names are reused. */
    private record Slot(TableId table, int number) {}

    private final Channels channels;

    /** The random prefix keeps the nodes of a cluster, and a restarted node, from fencing each other's channels. */
    private final String namePrefix =
            "NIFI_CDC_" + UUID.randomUUID().toString().replace('-', '_').toUpperCase(Locale.ROOT) + "_";

    /** The slots that a thread is sending on, opening or releasing. */
    private final Set<Slot> busy = ConcurrentHashMap.newKeySet();

    private final Map<Slot, SharedChannel> open = new ConcurrentHashMap<>();

    /** Each attempt has its own number, since an earlier attempt's token would confirm it before its rejected rows are counted. */
    private final AtomicLong attempts = new AtomicLong();

    StreamingLoader(Channels channels) {
        this.channels = channels;
    }

    @Override
    public boolean takes(TableSchema schema, RowSize largest) {
        return channels.takes(schema, largest);
    }

    @Override
    public Warehouse.PendingLoad load(TableId table, Batch batch) throws SQLException, IOException {
        releaseIdleSince(Instant.now().minus(IDLE_LIFE));
        Slot slot = claimSlot(table);
        try {
            SharedChannel channel = channelOf(slot);
            long number = attempts.incrementAndGet();
            channel.send(batch, number);
            Instant deadline = Instant.now().plus(COMMIT_PATIENCE);
            return () -> awaitCommit(table, channel, number, deadline);
        } finally {
            busy.remove(slot);
        }
    }

    private Slot claimSlot(TableId table) {
        Slot slot = new Slot(table, 0);
        while (!busy.add(slot)) {
            slot = new Slot(table, slot.number + 1);
        }
        return slot;
    }

    private SharedChannel channelOf(Slot slot) throws SQLException {
        SharedChannel channel = open.get(slot);
        if (channel == null || channel.hasFailed()) {
            channel = new SharedChannel(channels.open(slot.table, namePrefix + slot.number));
            open.put(slot, channel);
        }
        return channel;
    }

    private static void awaitCommit(TableId table, SharedChannel channel, long number, Instant deadline)
            throws SQLException {
        if (!Polling.until(
                Duration.between(Instant.now(), deadline), COMMIT_POLLS, () -> channel.hasCommitted(number))) {
            SQLException timeout = new SQLTimeoutException(
                    "rows for " + table + " were not committed in " + COMMIT_PATIENCE.toMinutes() + " minutes");
            channel.fail(timeout);
            throw timeout;
        }
    }

    private void releaseIdleSince(Instant time) {
        List<Slot> idle = open.entrySet().stream()
                .filter(slot -> slot.getValue().isIdleSince(time))
                .map(Map.Entry::getKey)
                .toList();
        try {
            ConcurrentStatements.forEach(idle, RELEASES_AT_ONCE, slot -> release(slot, time));
        } catch (SQLException e) {
            ErrorLog.log(StreamingLoader.class, "An unused channel is left to expire", e);
        }
    }

    private void release(Slot slot, Instant idleSince) throws SQLException {
        if (busy.add(slot)) {
            try {
                SharedChannel channel = open.get(slot);
                if (channel != null && channel.isIdleSince(idleSince)) {
                    open.remove(slot);
                    channel.release();
                }
            } finally {
                busy.remove(slot);
            }
        }
    }

    @Override
    public void close() {
        try (channels) {
            releaseIdleSince(Instant.MAX);
        }
    }
}
