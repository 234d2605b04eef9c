package io.nificdc.connectors.sql.staging;

import io.nificdc.api.model.TableId;

import java.util.HashMap;
import java.util.Map;

/**
 * Tells one table's refused batches from trouble that all tables have. A batch that is sent again for ever holds the
 * checkpoint, and with it every table.
 */
final class RefusedBatches {
    private static final int TRIES = 5;

    /** Refusals in a row, and how many batches had been stored before the first and the last of them. */
    private record Streak(int length, long storedAtFirst, long storedAtLast) {}

    private final Map<TableId, Streak> streaks = new HashMap<>();
    private long stored;

    synchronized void noteStored(TableId table) {
        streaks.remove(table);
        stored++;
    }

    /** Returns whether the table has to stop: it is refused again and again, while others get through or have not been refused. */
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
