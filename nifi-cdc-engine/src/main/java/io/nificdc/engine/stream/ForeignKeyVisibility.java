package io.nificdc.engine.stream;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.nificdc.api.model.Cascade;
import io.nificdc.api.model.SuspectedDrift;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.Source;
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

/** Notices, during one epoch, that the login has come to see the parent of a foreign key, or sees it no longer. */
final class ForeignKeyVisibility {
    private static final Duration INTERVAL = Duration.ofMinutes(1);
    /** Tables without a warning take turns, so that thousands of them put no load on the source. */
    private static final int OTHERS_PER_LOOK = 20;

    private static final SuspectedDrift MISSED = Cascade.driftBecause("the login could not see all keys on the way");

    private final ConnectorContext context;
    private final Source source;

    /** Each table's first warning in this epoch. DDL may renew the one in the state before the next look. */
    private final Map<TableId, String> warned = new HashMap<>();

    private Instant nextLook = Instant.EPOCH;

    ForeignKeyVisibility(ConnectorContext context, Source source) {
        this.context = context;
        this.source = source;
    }

    /** Puts the children of such parents in doubt. Returns whether there are any, as a stream knows only the keys that it saw first. */
    boolean noticeChangedGrants(ConnectorState state) {
        Instant now = context.clock().instant();
        if (now.isBefore(nextLook)) {
            return false;
        }
        // Epochs begin often while tables are added, so the first look leaves the others out.
        Set<TableId> others = nextLook.equals(Instant.EPOCH) ? Set.of() : inTurn(state, now);
        nextLook = now.plus(INTERVAL);
        boolean changed = false;
        for (TableState table : state.tables().values()) {
            Cascade.findHiddenKeysWarning(table.notes().warnings())
                    .ifPresent(warning -> warned.putIfAbsent(table.table(), warning));
            if (table.capturing() && (warned.containsKey(table.table()) || others.contains(table.table()))) {
                changed |= look(table, requireNonNull(state.checkpoint()).offset());
            }
        }
        return changed;
    }

    /** The clock decides whose turn it is, so that a restart does not begin with the same tables again. */
    private static Set<TableId> inTurn(ConnectorState state, Instant now) {
        int turns = Math.max(1, Math.ceilDiv(state.tables().size(), OTHERS_PER_LOOK));
        return state.tables().keySet().stream()
                .skip(now.getEpochSecond() / INTERVAL.toSeconds() % turns * OTHERS_PER_LOOK)
                .limit(OTHERS_PER_LOOK)
                .collect(toSet());
    }

    private boolean look(TableState table, long checkpoint) {
        List<String> warnings =
                source.catalog().warnings(table.table(), table.columnSelection().key());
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
