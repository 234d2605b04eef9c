package io.nificdc.connectors.sql.staging;

import io.nificdc.api.model.TableId;
import java.util.HashMap;
import java.util.Map;

/**
 * Tells a table whose own batches are refused from an outage that affects all tables. A batch that is retried for ever
 * holds back the checkpoint, and with it every table.
 */
final class RefusedBatches {
    private static final int TRIES = 5;

    /** A table's consecutive refusals, and how many batches had been stored before the first and the last of them. */
    private record Streak(int length, long storedAtFirst, long storedAtLast) {}

    private final Map<TableId, Streak> streaks = new HashMap<>();
    private long stored;

    synchronized void noteStored(TableId table) {
        streaks.remove(table);
        stored++;
    }

    /**
     * Returns whether the table has to stop, because it is refused repeatedly while other tables succeed or have not
     * been refused.
     */
    synchronized boolean noteRefused(TableId table) {
        Streak streak = streaks.merge(
                table,
                new Streak(1, stored, stored),
                (old, one) -> new Streak(old.length + 1, old.storedAtFirst, stored));
        return streak.length >= TRIES
                && (stored > streak.storedAtFirst
                        || streaks.values().stream()
                                        .filter(other -> other.storedAtLast == stored)
                                        .count()
                                == 1);
    }
}
