package io.nificdc.lab.bench;

import io.nificdc.flows.nifi.SnowflakeCopy;
import io.nificdc.servers.copy.Copy;
import io.nificdc.servers.source.Traffic;
import io.nificdc.services.SnowflakeDestinationService;
import io.nificdc.standin.Latency;
import io.nificdc.standin.StandIn;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAccumulator;
import org.apache.commons.lang3.StringUtils;

/** A flow from MySQL into a stand-in of its own, whose merges are watched. Its times are those of the unshrunk delays. */
final class WarehouseRun implements AutoCloseable {
    static final String MERGE_INTERVAL = SnowflakeDestinationService.MINIMUM_MERGE_INTERVAL.getName();

    /** Each table changes this often, which is less than any merge of many tables takes. */
    private static final Duration CHANGE_INTERVAL = Duration.ofSeconds(5);

    private static final int LOGGED_CHARACTERS = 120;

    /** The moment at which a merge made its compare-and-set, and the account's usage until then. */
    record MergeStart(Instant at, StandIn.Usage usage) {}

    final StandIn standIn;
    final Copy copy;
    final List<MergeStart> merges = new CopyOnWriteArrayList<>();
    TimedFlow flow;

    private final BenchEnvironment bench;
    private final List<Orders> tables;
    private final Map<String, String> parameters;

    /** With --profile, the time and the start of each request, which show what a merge waits for. */
    private final PrintWriter requestLog;

    WarehouseRun(BenchEnvironment bench, List<Orders> tables, Latency latency, Duration mergeInterval)
            throws Exception {
        this.bench = bench;
        this.tables = tables;
        standIn = new StandIn(Files.createTempDirectory(bench.folder, "stand-in"), latency);
        Path recordings = bench.settings.recordings();
        requestLog = new PrintWriter(
                recordings == null
                        ? Writer.nullWriter()
                        : Files.newBufferedWriter(Files.createTempFile(recordings, "requests-", ".log")));
        copy = new SnowflakeCopy(standIn.parameters());
        parameters = Map.of(
                MERGE_INTERVAL,
                bench.settings.latency().scale(mergeInterval).toMillis() + " millis",
                SnowflakeDestinationService.MERGE_STATEMENTS.getName(),
                Integer.toString(bench.settings.mergeStatements()));
        flow = bench.install(bench.mysql, copy, parameters);
        standIn.interfere(request -> {
            requestLog.println(Instant.now() + " " + StringUtils.abbreviate(request.text(), LOGGED_CHARACTERS));
            if (request.text().contains("SET MERGES = MERGES + 1")) {
                merges.add(new MergeStart(Instant.now(), standIn.usage()));
            }
            return null;
        });
    }

    /** Returns the seconds until all tables are published. */
    double firstLoad() throws IOException {
        return flow.load(tables.size()).seconds() / bench.settings.latency().factor();
    }

    /**
     * Changes all tables in turn until a number of merges have begun, and returns the longest that a change waited to
     * be merged, in seconds. Only the last merge's changes are still waiting then.
     */
    double worstLagOver(int mergeCount) throws Exception {
        merges.clear();
        Queue<Instant> waiting = new ConcurrentLinkedQueue<>();
        LongAccumulator worstMillis = new LongAccumulator(Math::max, 0);
        AtomicInteger changes = new AtomicInteger();
        try (Traffic unused = bench.mysql.traffic(1, CHANGE_INTERVAL.dividedBy(tables.size()), (session, random) -> {
            waiting.add(Instant.now());
            session.execute(
                    tables.get(changes.getAndIncrement() % tables.size()).nextUpdate());
        })) {
            flow.await("the merges", () -> {
                boolean isLast = merges.size() >= mergeCount;
                Instant merged = flow.mergedUpTo();
                while (!waiting.isEmpty() && waiting.element().isBefore(merged)) {
                    worstMillis.accumulate(
                            Duration.between(waiting.remove(), Instant.now()).toMillis());
                }
                return isLast;
            });
        }
        return worstMillis.get() / 1e3 / bench.settings.latency().factor();
    }

    /** Restarts NiFi with a change waiting for each table, and returns the logins until those are merged. */
    long loginsAtRestart() throws Exception {
        flow.close();
        bench.saveState();
        Iterator<Orders> each = tables.iterator();
        String end = bench.write(tables.size(), () -> each.next().nextUpdate());
        long before = standIn.usage().logins();
        flow = bench.resume(bench.mysql, copy, parameters);
        flow.catchUp(end);
        flow.awaitIdle();
        return standIn.usage().logins() - before;
    }

    /** Merges what is left without delays, and throws unless the copy then equals its source. */
    void requireEqual() throws Exception {
        standIn.settings.latency = Latency.NONE;
        flow.catchUp(bench.mysql.logEnd());
        OrdersDigest.inSource(bench.mysql, tables).requireIn(copy, tables);
    }

    @Override
    public void close() throws SQLException {
        try (requestLog;
                standIn) {
            flow.close();
        }
    }
}
