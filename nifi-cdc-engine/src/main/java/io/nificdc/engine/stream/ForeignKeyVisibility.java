package io.nificdc.engine.stream;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.nificdc.api.model.Cascade;
import io.nificdc.api.model.SuspectedDrift;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.SourceCatalog;
import io.nificdc.engine.runtime.ConnectorContext;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Detects that the login has gained or lost the right to see the parent table of a foreign key. Cascades from a parent
 * that it cannot see are missed. One instance serves one epoch.
 */
final class ForeignKeyVisibility {
    private static final Duration INTERVAL = Duration.ofMinutes(1);
    /** Tables without a warning are checked in rotation, so that thousands of them put no load on the source. */
    private static final int OTHERS_PER_CHECK = 20;

    private static final SuspectedDrift MISSED = Cascade.driftBecause("the login could not see all keys on the way");

    private final ConnectorContext context;
    private final SourceCatalog catalog;

    /**
     * The first warning of a hidden parent that each table had in this epoch. It is kept here because DDL may replace
     * the warning in the state before the next check.
     */
    private final Map<TableId, String> warned = new HashMap<>();

    private Instant nextCheck = Instant.EPOCH;

    ForeignKeyVisibility(ConnectorContext context, SourceCatalog catalog) {
        this.context = context;
        this.catalog = catalog;
    }

    /**
     * Marks the children of such parents as suspected of drift, and returns whether there are any. The caller must
     * then begin a new epoch, because an open stream knows only the foreign keys that it saw first.
     */
    boolean noticeChangedGrants(ConnectorState state) {
        Instant now = context.clock().instant();
        if (now.isBefore(nextCheck)) {
            return false;
        }
        // Epochs begin often while tables are added, so an epoch's first check covers only the tables with a warning.
        Set<TableId> others =
                nextCheck.equals(Instant.EPOCH) || !catalog.hasUnloggedCascades() ? Set.of() : inTurn(state, now);
        nextCheck = now.plus(INTERVAL);
        boolean changed = false;
        for (TableState table : state.tables().values()) {
            Cascade.findHiddenKeysWarning(table.notes().warnings())
                    .ifPresent(warning -> warned.putIfAbsent(table.table(), warning));
            if (table.capturing() && (warned.containsKey(table.table()) || others.contains(table.table()))) {
                changed |= checkTable(table, requireNonNull(state.checkpoint()).offset());
            }
        }
        return changed;
    }

    /**
     * Returns the tables whose turn it is. The clock decides, so that a restart does not begin with the same tables
     * again.
     */
    private static Set<TableId> inTurn(ConnectorState state, Instant now) {
        int turns = Math.max(1, Math.ceilDiv(state.tables().size(), OTHERS_PER_CHECK));
        return state.tables().keySet().stream()
                .skip(now.getEpochSecond() / INTERVAL.toSeconds() % turns * OTHERS_PER_CHECK)
                .limit(OTHERS_PER_CHECK)
                .collect(toSet());
    }

    private boolean checkTable(TableState table, long checkpoint) {
        List<String> warnings =
                catalog.warnings(table.table(), table.columnSelection().key());
        if (Cascade.findHiddenKeysWarning(warnings).equals(Optional.ofNullable(warned.get(table.table())))) {
            return false;
        }
        context.state()
                .update(state -> state.change(
                        table.table(),
                        child -> child.withNotes(notes -> notes.withWarnings(warnings))
                                .withVerification(old -> old.suspecting(MISSED, Math.max(checkpoint, child.start())))));
        return true;
    }
}
