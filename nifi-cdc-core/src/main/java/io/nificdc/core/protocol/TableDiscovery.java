package io.nificdc.core.protocol;

import static java.util.Objects.requireNonNull;

import io.nificdc.core.model.Position;
import io.nificdc.core.model.TableId;
import io.nificdc.core.rules.ColumnRules;
import io.nificdc.core.source.Source;
import io.nificdc.core.source.TableSelection;
import io.nificdc.core.state.Reporter;
import io.nificdc.core.state.State;
import io.nificdc.core.state.TableState;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Keeps the state's tables equal to the selection. */
final class TableDiscovery {
    private final Node node;
    private final Source source;
    private final TableSelection selection;
    private final ColumnRules rules;

    /** Tables that the pattern no longer finds, each with the log's end when that was noticed. */
    private final Map<TableId, Position> missed = new HashMap<>();

    private List<String> warned = List.of();

    TableDiscovery(Node node, Source source, TableSelection selection, ColumnRules rules) {
        this.node = node;
        this.source = source;
        this.selection = selection;
        this.rules = rules;
    }

    void discover(Instant now) {
        Set<TableId> selected = selection.select(source.tables());
        List<String> warnings = selected.isEmpty()
                ? List.of(TableSelection.NOTHING_SELECTED)
                : rules.warnOfUnusedFilters(selected).stream().toList();
        warnings.stream().filter(warning -> !warned.contains(warning)).forEach(this::warn);
        warned = warnings;
        State known = node.state().read();
        Set<TableId> missing = new TreeSet<>(selection.select(known.tables().keySet()));
        missing.removeAll(selected);
        missed.keySet().retainAll(missing);
        Set<TableId> kept = new TreeSet<>(selected);
        missing.stream()
                .filter(table -> stays(requireNonNull(known.tables().get(table)), known))
                .forEach(kept::add);
        node.state().update(state -> state.select(kept, now));
    }

    /** A table stays until its DROP has been merged, and for good if the next one of its name may hold an excluded column. */
    private boolean stays(TableState table, State state) {
        if (!missed.containsKey(table.table())) {
            missed.put(table.table(), source.now());
            warn("Table " + table.table() + " has been dropped or renamed, or the login may no longer see it.");
        }
        return requireNonNull(missed.get(table.table())).isAfter(state.merged())
                || !table.choice().excluded().isEmpty();
    }

    private void warn(String message) {
        node.reporter().report(Reporter.Level.WARNING, message);
    }
}
