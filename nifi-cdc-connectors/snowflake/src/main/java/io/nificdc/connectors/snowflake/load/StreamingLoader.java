package io.nificdc.connectors.snowflake.load;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.model.TableId;
import io.nificdc.api.support.Backoff;
import io.nificdc.api.support.Polling;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Sends each batch on a channel of its own. After any error the channel is opened again, and the batch is sent again.
 */
final class StreamingLoader implements Loader {
    private static final Duration IDLE_LIFE = Duration.ofMinutes(10);
    static final Duration COMMIT_PATIENCE = Duration.ofMinutes(5);
    static final Backoff COMMIT_POLLS = new Backoff(Duration.ofMillis(50), Duration.ofSeconds(1));

    /** Snowflake keeps a channel for 30 days and limits their number, so channel names are reused. */
    private record Slot(TableId table, int number) {}

    private record Idle(Channels.Channel channel, Instant since) {}

    private final Channels channels;

    /** The random prefix keeps the nodes of a cluster, and a restarted node, from fencing each other's channels. */
    private final String namePrefix =
            "NIFI_CDC_" + UUID.randomUUID().toString().replace('-', '_').toUpperCase(Locale.ROOT) + "_";

    private final Set<Slot> busy = ConcurrentHashMap.newKeySet();
    private final Map<Slot, Idle> idle = new ConcurrentHashMap<>();
    private final AtomicLong attempts = new AtomicLong();

    StreamingLoader(Channels channels) {
        this.channels = channels;
    }

    @Override
    public boolean takes(RowSize largest) {
        return channels.takes(largest);
    }

    @Override
    public Warehouse.PendingLoad load(TableId table, Batch batch) throws SQLException, IOException {
        releaseUnusedChannels();
        Slot slot = claimSlot(table);
        boolean sent = false;
        try {
            Idle reused = idle.remove(slot);
            Channels.Channel channel = reused == null ? channels.open(table, namePrefix + slot.number) : reused.channel;
            // Each attempt has its own token. An earlier attempt's token would confirm this one before its rejected
            // rows are counted.
            String token = batch.id() + "/" + attempts.incrementAndGet();
            channel.send(batch, token);
            sent = true;
            Instant deadline = Instant.now().plus(COMMIT_PATIENCE);
            return () -> awaitCommit(slot, channel, token, deadline);
        } finally {
            if (!sent) {
                busy.remove(slot);
            }
        }
    }

    private Slot claimSlot(TableId table) {
        Slot slot = new Slot(table, 0);
        while (!busy.add(slot)) {
            slot = new Slot(table, slot.number + 1);
        }
        return slot;
    }

    private void awaitCommit(Slot slot, Channels.Channel channel, String token, Instant deadline) throws SQLException {
        try {
            if (!Polling.until(
                    Duration.between(Instant.now(), deadline), COMMIT_POLLS, () -> channel.hasCommitted(token))) {
                throw new SQLTimeoutException("rows for " + slot.table + " were not committed in "
                        + COMMIT_PATIENCE.toMinutes() + " minutes");
            }
            idle.put(slot, new Idle(channel, Instant.now()));
        } finally {
            busy.remove(slot);
        }
    }

    private void releaseUnusedChannels() {
        Instant unusedSince = Instant.now().minus(IDLE_LIFE);
        idle.forEach((slot, unused) -> {
            if (unused.since.isBefore(unusedSince) && idle.remove(slot, unused)) {
                unused.channel.release();
            }
        });
    }

    @Override
    public void close() {
        channels.close();
    }
}
