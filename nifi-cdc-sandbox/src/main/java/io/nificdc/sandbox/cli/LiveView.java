package io.nificdc.sandbox.cli;

import io.nificdc.core.model.Position;
import io.nificdc.core.model.UnavailableException;
import io.nificdc.core.source.Source;
import io.nificdc.core.state.Phase;
import io.nificdc.core.state.State;
import io.nificdc.core.state.StateWords;
import io.nificdc.core.state.TableState;
import io.nificdc.sandbox.nifi.DeployedFlow;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** Each table's state, rows and lag, with NiFi's bulletins above. A terminal is redrawn; a log gets a table now and then. */
final class LiveView {
    private static final int MOST_LINES = 20;
    private static final int MOST_SAMPLES = 3600;
    private static final Duration LOG_INTERVAL = Duration.ofSeconds(5);

    /** When the log was first seen to reach an offset. */
    private record Sample(long offset, Instant seen) {}

    private final DeployedFlow flow;
    private final Source source;
    private final int terminalWidth = NumberUtils.toInt(System.getProperty("cdc.columns"));
    private final Deque<Sample> unmerged = new ArrayDeque<>();
    private final Map<String, String> lastBulletins = new HashMap<>();
    private long lastBulletinId = -1;
    private int drawnLines;
    private boolean hasCaughtUp;
    private Instant nextLogEntry = Instant.MIN;

    LiveView(DeployedFlow flow, Source source) {
        this.flow = flow;
        this.source = source;
    }

    void refresh() throws IOException {
        List<String> bulletins = newBulletins();
        List<String> lines = flow.state()
                .filter(state -> !state.tables().isEmpty())
                .map(this::table)
                .orElse(List.of());
        if (drawnLines > 0) {
            System.out.print("\u001b[" + drawnLines + "F\u001b[J");
        }
        bulletins.forEach(System.out::println);
        if (terminalWidth > MOST_LINES) {
            lines.forEach(line -> System.out.println(StringUtils.abbreviate(line, terminalWidth - 1)));
            drawnLines = lines.size();
        } else if (!lines.isEmpty() && Instant.now().isAfter(nextLogEntry)) {
            System.out.println(String.join("\n", lines) + "\n");
            nextLogEntry = Instant.now().plus(LOG_INTERVAL);
        }
    }

    void finish() throws IOException {
        nextLogEntry = Instant.MIN;
        refresh();
    }

    /** Trouble that is retried repeats its bulletin, which is shown once. */
    private List<String> newBulletins() {
        List<String> lines = new ArrayList<>();
        for (DeployedFlow.Bulletin bulletin : flow.bulletinsAfter(lastBulletinId)) {
            lastBulletinId = bulletin.id();
            if (!bulletin.message().equals(lastBulletins.put(bulletin.source(), bulletin.message()))) {
                lines.add("! " + bulletin.source() + ": " + bulletin.message());
            }
        }
        return lines;
    }

    private List<String> table(State state) {
        String lag = lag(state.merged());
        List<List<String>> rows = new ArrayList<>(List.of(List.of("TABLE", "STATE", "ROWS", "LAG", "")));
        // Those that need attention come first, in case not all fit.
        state.tables().values().stream()
                .sorted(Comparator.comparing(table -> table.phase() == Phase.INCREMENTAL_REPLICATION))
                .limit(MOST_LINES)
                .sorted(Comparator.comparing(TableState::table))
                .forEach(table -> rows.add(List.of(
                        table.table().toString(),
                        table.phase().name(),
                        rows(table),
                        table.phase() == Phase.INCREMENTAL_REPLICATION ? lag : "-",
                        String.join("; ", StateWords.remarks(table)))));
        List<String> lines = new ArrayList<>(TextTable.align(rows));
        if (state.tables().size() > MOST_LINES) {
            lines.add("and " + (state.tables().size() - MOST_LINES) + " more; see View State on the State Store");
        }
        return lines;
    }

    /** How long the oldest change that is not merged has waited. For a backlog from before this view, the source's clock tells. */
    private String lag(@Nullable Position merged) {
        if (merged == null) {
            return "?";
        }
        Instant now = Instant.now();
        try {
            Sample end = new Sample(source.now().offset(), now);
            if (unmerged.size() < MOST_SAMPLES) {
                unmerged.add(end);
            }
        } catch (UnavailableException sourceIsDown) {
            return "?";
        }
        hasCaughtUp |= unmerged.removeIf(sample -> sample.offset <= merged.offset());
        Instant since = unmerged.isEmpty()
                ? now
                : hasCaughtUp ? unmerged.getFirst().seen : merged.sourceTime().orElse(unmerged.getFirst().seen);
        return Math.max(0, Duration.between(since, now).toSeconds()) + " s";
    }

    private static String rows(TableState table) {
        Long rows = table.snapshot() == null
                ? table.notes().rows()
                : Long.valueOf(table.snapshot().rows());
        return rows == null ? "-" : String.format(Locale.ROOT, "%,d", rows);
    }
}
