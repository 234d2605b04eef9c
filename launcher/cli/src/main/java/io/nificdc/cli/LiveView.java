package io.nificdc.cli;

import io.nificdc.flows.nifi.DeployedFlow;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * Prints the state of each table or partition, with NiFi's bulletins above it. On a terminal the table is redrawn in
 * place. Redirected output gets a new table every few seconds.
 */
final class LiveView {
    private static final int MAX_LINES = 20;
    private static final Duration LOG_INTERVAL = Duration.ofSeconds(5);

    record Row(List<String> cells, boolean healthy) {}

    interface Rows {
        List<String> heading();

        List<Row> read() throws IOException;
    }

    private final DeployedFlow flow;
    private final Rows rows;
    private final int terminalWidth = NumberUtils.toInt(System.getProperty("cdc.columns"));
    private final Map<String, String> lastBulletins = new HashMap<>();
    private long lastBulletinId = -1;
    private int drawnLines;
    private Instant nextLogEntry = Instant.MIN;

    LiveView(DeployedFlow flow, Rows rows) {
        this.flow = flow;
        this.rows = rows;
    }

    void refresh() throws IOException {
        List<String> bulletins = newBulletins();
        List<String> lines = table(rows.read());
        if (drawnLines > 0) {
            System.out.print("\u001b[" + drawnLines + "F\u001b[J");
        }
        bulletins.forEach(System.out::println);
        if (terminalWidth > MAX_LINES) {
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

    /** An error repeats its bulletin at each retry, so a message is skipped if it equals its component's last one. */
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

    private List<String> table(List<Row> all) {
        if (all.isEmpty()) {
            return List.of();
        }
        List<List<String>> cells = new ArrayList<>(List.of(rows.heading()));
        // Unhealthy rows are chosen first, in case not all rows fit.
        all.stream()
                .sorted(Comparator.comparing(Row::healthy))
                .limit(MAX_LINES)
                .map(Row::cells)
                .sorted(Comparator.comparing(List::getFirst))
                .forEach(cells::add);
        List<String> lines = new ArrayList<>(TextTable.align(cells));
        if (all.size() > MAX_LINES) {
            lines.add("and " + (all.size() - MAX_LINES) + " more; see View State");
        }
        return lines;
    }
}
