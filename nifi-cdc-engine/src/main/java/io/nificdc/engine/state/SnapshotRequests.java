package io.nificdc.engine.state;

import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSelection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The lists of tables by which an operator asks for snapshots. The state keeps those that were last acted on.
 *
 * @param backfilled each is read again when it comes onto this list
 * @param backfillsAll the same, for every table
 * @param excluded each is kept out of replication, and read again when it leaves this list
 */
public record SnapshotRequests(List<TableId> backfilled, boolean backfillsAll, List<TableId> excluded) {
    public static final SnapshotRequests NONE = new SnapshotRequests(List.of(), false, List.of());

    /** Throws {@link IllegalArgumentException}, with a message for the user, on text that it cannot read. */
    public static SnapshotRequests parse(@Nullable String backfilled, @Nullable String excluded) {
        boolean all = backfilled != null && backfilled.strip().equals("*");
        return new SnapshotRequests(
                TableSelection.parseNames(all ? null : backfilled), all, TableSelection.parseNames(excluded));
    }

    /** Why these lists ask for a snapshot of the table that the earlier ones did not. */
    Optional<String> reasonSince(SnapshotRequests earlier, TableId table) {
        if ((backfillsAll && !earlier.backfillsAll)
                || (backfilled.contains(table) && !earlier.backfilled.contains(table))) {
            return Optional.of("Backfill Tables asks for it");
        }
        return Optional.of(
                        excluded.contains(table)
                                ? "it is in Re-snapshot Table Exclusions"
                                : "it is back from Re-snapshot Table Exclusions")
                .filter(reason -> earlier.excluded.contains(table) != excluded.contains(table));
    }
}
