package io.nificdc.engine.snapshot;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.nificdc.api.destination.Destination;
import io.nificdc.api.error.TableException;
import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.ScanId;
import io.nificdc.api.model.TableSelection;
import io.nificdc.api.model.ValueRange;
import io.nificdc.api.source.KeyRange;
import io.nificdc.api.source.Source;
import io.nificdc.api.support.Backoff;
import io.nificdc.engine.rules.ColumnRules;
import io.nificdc.engine.runtime.ConnectorContext;
import io.nificdc.engine.runtime.IngestionType;
import io.nificdc.engine.runtime.InstallationCheck;
import io.nificdc.engine.runtime.LogEnd;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.ScanProgress;
import io.nificdc.engine.state.SnapshotRequests;
import io.nificdc.engine.state.TableState;
import io.nificdc.engine.state.VerificationState;
import io.nificdc.engine.verify.VerificationStarter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * The stage that finds the selected tables, starts their snapshots and comparisons, and divides each of those scans
 * into chunks. Chunks are planned a few at a time and kept in the state, so a scan goes on after a restart.
 */
public final class SnapshotPlanner {
    private static final Duration DISCOVERY_INTERVAL = Duration.ofSeconds(5);
    private static final Backoff REQUEST_INTERVALS = new Backoff(Duration.ofSeconds(3), Duration.ofMinutes(1));
    private static final int MAX_OPEN_CHUNKS = 32;

    private record Reminder(Instant due, Duration interval) {}

    /**
     * Says which tables to copy, and how.
     *
     * @param healBytes the size of the largest table that gets a new snapshot without the operator asking for it
     */
    public record Settings(
            TableSelection selection,
            ColumnRules rules,
            int chunkRows,
            long healBytes,
            IngestionType ingestion,
            SnapshotRequests requests) {}

    private final ConnectorContext context;
    private final Source source;

    private final InstallationCheck installation;
    private final FilterReview review;
    private final TableDiscovery discovery;
    private final FailedTableRetry retry;
    private final SnapshotStarter starter;
    private final VerificationStarter verifications;

    private final Settings settings;
    private final ValueRange valueRange;
    private final Map<ChunkRequest, Reminder> reminders = new HashMap<>();
    private final ChunkPacer pacer = new ChunkPacer();
    private final ScanTimer timer = new ScanTimer();
    private boolean checked;
    private Instant nextDiscovery = Instant.MIN;

    public SnapshotPlanner(ConnectorContext context, Source source, Destination destination, Settings settings) {
        this.context = context;
        this.source = source;

        this.installation = new InstallationCheck(context.state(), destination);
        this.review = new FilterReview(context, source.catalog(), destination.tables(), settings);
        this.discovery = new TableDiscovery(context, source, settings);
        this.retry = new FailedTableRetry(context, source, settings);
        this.starter = new SnapshotStarter(context, source, destination, settings);
        this.verifications = new VerificationStarter(context, source, settings.healBytes);

        this.settings = settings;
        this.valueRange = destination.valueRange();
    }

    /** Returns the chunks to request now. A chunk that stays open is requested again, in case its request was lost. */
    public List<ChunkRequest> step() {
        timer.beginStep(context.clock().instant());
        if (!checked) {
            CheckResult.requireAll(source.check());
            checked = true;
        }
        // A snapshot needs a start position in the log, so nothing can begin before the reader has a checkpoint.
        ConnectorState state = context.state().read();
        if (state.checkpoint() == null) {
            return List.of();
        }
        if (state.valueRange() != valueRange) {
            context.state().update(current -> current.withValueRange(valueRange));
        }
        review.reviewIfDue(installation.loadRememberedRules(state));
        if (state.stream().loss() != null || state.stream().awaitsMerge()) {
            return List.of();
        }
        discover();
        retry.retryDue(context.state().read());
        starter.startNewTables();
        verifications.startDue(state, !pacer.isFree(context.clock().instant()));
        planChunks();
        endScans();
        List<TableState> scanning = beingScanned(context.state().read());
        timer.endStep(scanning, context.clock().instant());
        return dueRequests(scanning);
    }

    private void discover() {
        Instant now = context.clock().instant();
        if (!now.isBefore(nextDiscovery)) {
            discovery.discover(now);
            review.noteProblems();
            nextDiscovery = now.plus(DISCOVERY_INTERVAL);
        }
    }

    /**
     * Plans one more chunk for each table. Tables with the fewest open chunks come first, so that a large table does
     * not delay small ones.
     */
    private void planChunks() {
        ConnectorState state = context.state().read();
        List<TableState> scanning = beingScanned(state);
        Instant now = context.clock().instant();
        pacer.observe(scanning, now);
        int open = scanning.stream()
                .mapToInt(table -> progress(table).open().size())
                .sum();
        List<TableState> tables = scanning.stream()
                .filter(table -> !progress(table).fullyPlanned() && !awaitsReader(table, state))
                .filter(table -> !ChunkPacer.isPaced(table) || pacer.isFree(now))
                .sorted(Comparator.comparing((TableState table) -> table.notes().obstacle() != null)
                        .thenComparingInt(table -> progress(table).open().size()))
                .limit(Math.max(0, MAX_OPEN_CHUNKS - open))
                .toList();
        Set<ScanId> waiting = awaitVisible(tables);
        Map<ScanId, UnaryOperator<ScanProgress>> plans = new LinkedHashMap<>();
        try {
            tables.stream()
                    .filter(table -> !waiting.contains(table.scanId())
                            && pacer.admits(table, context.clock().instant()))
                    .forEach(table -> nextChunk(state, table).ifPresent(plan -> plans.put(table.scanId(), plan)));
        } finally {
            changeScans(plans);
        }
    }

    /** Returns the scans whose first chunk has to wait, because queries do not yet see all that the log has. */
    private Set<ScanId> awaitVisible(List<TableState> tables) {
        Set<ScanId> beginning = tables.stream()
                .filter(table -> progress(table).planned() == 0)
                .map(TableState::scanId)
                .collect(toSet());
        if (beginning.isEmpty()) {
            return Set.of();
        }
        Map<ScanId, String> obstacles =
                source.barrier().map(barrier -> barrier.awaitVisible(beginning)).orElse(Map.of());
        context.state()
                .update(state -> state.changeAll(table ->
                        table.capturing() && beginning.contains(new ScanId.Snapshot(table.generation()))
                                ? table.withNotes(notes ->
                                        notes.withObstacle(obstacles.get(new ScanId.Snapshot(table.generation()))))
                                : table));
        return obstacles.keySet();
    }

    private Optional<UnaryOperator<ScanProgress>> nextChunk(ConnectorState state, TableState table) {
        KeyRange last = progress(table).last();
        try {
            ChunkFetcher.ScannedTable described = ChunkFetcher.describe(source, state, table, settings.rules.hashKey());
            ScanProgress.Chunk chunk = new ScanProgress.Chunk(
                    progress(table).planned(),
                    described
                            .rows()
                            .firstPart(new KeyRange(last == null ? null : last.upTo(), null), settings.chunkRows));
            if (last != null || chunk.range().upTo() == null) {
                return Optional.of(progress -> progress.plan(chunk));
            }
            long expected = described.table().estimatedRows();
            Instant now = context.clock().instant();
            return Optional.of(progress -> progress.plan(chunk).expecting(expected, now));
        } catch (TableException failure) {
            context.state()
                    .update(current ->
                            current.stopScan(table, failure, context.clock().instant()));
            return Optional.empty();
        }
    }

    /** Records the end of the log for each scan whose chunks are all stored. Its merge has to reach that offset. */
    private void endScans() {
        ConnectorState state = context.state().read();
        List<TableState> complete = beingScanned(state).stream()
                .filter(table -> progress(table).awaitsEnd())
                .toList();
        if (!complete.isEmpty()) {
            long end = LogEnd.of(source, state).offset();
            changeScans(complete.stream().collect(toMap(TableState::scanId, table -> progress -> progress.endAt(end))));
        }
    }

    private List<ChunkRequest> dueRequests(List<TableState> scanning) {
        List<ChunkRequest> open = scanning.stream()
                .flatMap(table -> progress(table).open().stream()
                        .map(chunk -> new ChunkRequest(table.generation(), chunk.index())))
                .toList();
        reminders.keySet().retainAll(open);
        Instant now = context.clock().instant();
        List<ChunkRequest> due = new ArrayList<>();
        for (ChunkRequest request : open) {
            Reminder reminder = reminders.getOrDefault(request, new Reminder(now, REQUEST_INTERVALS.first()));
            if (!reminder.due.isAfter(now)) {
                due.add(request);
                reminders.put(
                        request, new Reminder(now.plus(reminder.interval), REQUEST_INTERVALS.next(reminder.interval)));
            }
        }
        return due;
    }

    /** Applies the changes in one write of the state, which costs as much for one table as for many. */
    private void changeScans(Map<ScanId, UnaryOperator<ScanProgress>> changes) {
        if (!changes.isEmpty()) {
            Instant now = context.clock().instant();
            Map<ScanId, Long> laps =
                    changes.keySet().stream().collect(toMap(scan -> scan, scan -> timer.lap(scan, now)));
            context.state()
                    .update(state -> state.changeAll(table -> Optional.ofNullable(changes.get(table.scanId()))
                            .map(change -> table.withScanProgress(change)
                                    .withVerification(old -> old.scannedFor(laps.getOrDefault(table.scanId(), 0L))))
                            .orElse(table)));
        }
    }

    private static List<TableState> beingScanned(ConnectorState state) {
        return state.tables().values().stream()
                .filter(table -> table.scanProgress() != null)
                .toList();
    }

    /**
     * Returns whether a comparison has to wait for the checkpoint to reach its start. A reader that is behind may
     * still meet DDL, or look up a document that is newer than the scan.
     */
    private static boolean awaitsReader(TableState table, ConnectorState state) {
        VerificationState.Attempt attempt = table.verification().attempt();
        return attempt != null
                && attempt.start() > requireNonNull(state.checkpoint()).offset();
    }

    private static ScanProgress progress(TableState table) {
        return requireNonNull(table.scanProgress());
    }
}
