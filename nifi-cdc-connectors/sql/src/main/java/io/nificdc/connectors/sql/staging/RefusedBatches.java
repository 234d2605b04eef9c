package io.nificdc.connectors.sql.staging;

import io.nificdc.api.model.TableId;
import java.util.HashMap;
import java.util.Map;

/**
 * Tells a table whose own batches are refused from an outage that affects all tables. A batch that is retried for ever
 * holds back the checkpoint, and with it every table. Many batches are on their way at once, so each write is numbered
 * as it begins, and only those that began after a refusal say anything about it.
 */
final class RefusedBatches {
    private static final int TRIES = 5;

    /**
     * A table's consecutive refusals.
     *
     * @param begunAtFirst how many writes had begun at the first of them, as {@code begunAtLast} at the last
     * @param storedAtLast how many batches had been stored at the last of them
     */
    private record Streak(int length, long begunAtFirst, long begunAtLast, long storedAtLast) {}

    private final Map<TableId, Streak> streaks = new HashMap<>();
    private long begun;
    private long stored;
    private long newestStored;

    /** Returns the number of a write that begins now. */
    synchronized long begin() {
        return ++begun;
    }

    synchronized void noteStored(TableId table, long write) {
        streaks.remove(table);
        stored++;
        newestStored = Math.max(newestStored, write);
    }

    /** Returns whether the table has to stop, because it is refused repeatedly while other tables succeed or have not been refused. */
    synchronized boolean noteRefused(TableId table, long write) {
        Streak streak = streaks.merge(
                table,
                new Streak(1, begun, begun, stored),
                (old, one) -> write > old.begunAtLast
                        ? new Streak(old.length + 1, old.begunAtFirst, begun, stored)
                        : new Streak(old.length, old.begunAtFirst, old.begunAtLast, stored));
        return streak.length >= TRIES
                && (newestStored > streak.begunAtFirst
                        || streaks.values().stream()
                                        .filter(other -> other.storedAtLast == stored)
                                        .count()
                                == 1);
    }
}
