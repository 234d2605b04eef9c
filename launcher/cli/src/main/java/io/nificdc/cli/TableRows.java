package io.nificdc.cli;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Position;
import io.nificdc.api.source.Source;
import io.nificdc.engine.monitor.LagTracker;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.StateFormatter;
import io.nificdc.engine.state.TablePhase;
import io.nificdc.engine.state.TableState;
import io.nificdc.flows.nifi.DeployedFlow;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The live view's rows for a database: each table's state, row count and lag. */
final class TableRows implements LiveView.Rows {
    private final DeployedFlow flow;
    private final Source source;
    private final LagTracker lag = new LagTracker();

    TableRows(DeployedFlow flow, Source source) {
        this.flow = flow;
        this.source = source;
    }

    @Override
    public List<String> heading() {
        return List.of("TABLE", "STATE", "ROWS", "LAG", "");
    }

    @Override
    public List<LiveView.Row> read() throws IOException {
        ConnectorState state = flow.state().orElse(null);
        if (state == null || state.tables().isEmpty()) {
            return List.of();
        }
        String behind = lag(state.merged());
        return state.tables().values().stream().map(table -> row(table, behind)).toList();
    }

    private static LiveView.Row row(TableState table, String lag) {
        boolean replicates = table.phase() == TablePhase.INCREMENTAL_REPLICATION;
        return new LiveView.Row(
                List.of(
                        table.table().toString(),
                        table.phase().name(),
                        rows(table),
                        replicates ? lag : "-",
                        String.join("; ", StateFormatter.remarks(table))),
                replicates);
    }

    private String lag(@Nullable Position merged) {
        if (merged == null) {
            return "?";
        }
        Instant now = Instant.now();
        try {
            lag.note(source.log().approximateEnd(), now);
        } catch (UnavailableException sourceIsDown) {
            return "?";
        }
        return lag.of(merged, now).toSeconds() + " s";
    }

    private static String rows(TableState table) {
        Long rows = table.snapshot() == null
                ? table.notes().rows()
                : Long.valueOf(table.snapshot().rows());
        return rows == null ? "-" : String.format(Locale.ROOT, "%,d", rows);
    }
}
