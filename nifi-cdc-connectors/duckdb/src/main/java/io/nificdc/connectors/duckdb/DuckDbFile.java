package io.nificdc.connectors.duckdb;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.connectors.duckdb.slice.Slicing;
import io.nificdc.connectors.jdbc.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/**
 * Holds a DuckDB file open for this process. The file is opened when there is work, and released when it is idle or
 * another process asks for it.
 */
final class DuckDbFile {
    private static final Duration IDLE_BEFORE_RELEASE = Duration.ofMillis(1500);
    /** The file is held at least this long, so that a stream of queries cannot starve replication. */
    static final Duration SHORTEST_TURN = Duration.ofMillis(500);

    private static final String OPTIONS = "READ_WRITE, ROW_GROUP_SIZE " + CheckpointPolicy.ROW_GROUP_ROWS;

    /** The driver's default storage version would lock out every client that is older than the driver. */
    private static final String NEW_FILE = OPTIONS + ", STORAGE_VERSION 'v1.4.0'";

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

    /** Sessions may work this long after a checkpoint has given up. The shorter time applies if the log is overdue. */
    private static final Duration CHECKPOINT_RETRY = Duration.ofSeconds(10);

    private static final Duration OVERDUE_RETRY = Duration.ofMillis(200);

    /** File locks are per process, so all users of a file in this JVM must share one instance. */
    private static final Map<Path, DuckDbFile> FILES = new ConcurrentHashMap<>();

    private static final ScheduledExecutorService TIMER = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("duckdb-release").daemon().factory());

    private final Path path;
    private final PrivateFiles files;
    private final CheckpointPolicy checkpoints;
    /** The thread that opened each open session. */
    private final List<Thread> sessions = new ArrayList<>();

    private final Compactor compactor = new Compactor();

    private int sharers;
    private @Nullable LargeRowsMarker largeRows;
    private @Nullable DuckDBConnection engine;
    private @Nullable ScheduledFuture<?> watch;
    private @Nullable Object heldIdentity;
    private boolean broken;
    private boolean checkpointWaits;
    private boolean sliceWaits;
    private long checkpointGaveUpAt = System.nanoTime() - CHECKPOINT_RETRY.toNanos();
    private long heldSince;
    private long lastUsed;

    private DuckDbFile(Path path) {
        this.path = path;
        files = new PrivateFiles(path);
        checkpoints = new CheckpointPolicy(files.log());
    }

    static DuckDbFile share(Path realPath) {
        DuckDbFile file = FILES.computeIfAbsent(realPath, DuckDbFile::new);
        synchronized (file) {
            file.sharers++;
        }
        return file;
    }

    synchronized void unshare() {
        sharers--;
        releaseIfDue();
    }

    synchronized Session connect(long memoryLimitBytes, DuckDbAccess.Role role) throws SQLException {
        Thread thread = Thread.currentThread();
        // A checkpoint or another process waits for this thread's outer session, so a nested one must not wait for
        // them.
        boolean nested = sessions.contains(thread);
        if (checkpoints.isOverdue(memoryLimitBytes, slicing())) {
            checkpoint(/* overdue= */ true);
        }
        try {
            long began = System.nanoTime();
            while ((isCheckpointWaiting() && !nested) || !hold(memoryLimitBytes, role, nested)) {
                if ((!isCheckpointWaiting() || nested) && hasPassed(LONGEST_WAIT, began)) {
                    throw DuckDbAccess.heldElsewhere();
                }
                pause();
            }
            files.prepareLog();
        } catch (IOException e) {
            throw cannotWrite(e);
        }
        requireNonNull(largeRows).configure(requireNonNull(engine));
        Session session =
                Session.preferringPlainStatements(requireNonNull(engine).duplicate(), () -> sessionClosed(thread));
        sessions.add(thread);
        return session;
    }

    private boolean isCheckpointWaiting() {
        return checkpointWaits || sliceWaits;
    }

    synchronized Optional<Slicing> slicing() {
        return Optional.ofNullable(largeRows)
                .filter(LargeRowsMarker::arePresent)
                .map(present -> new Slicing() {
                    @Override
                    public long bytes() {
                        return present.sliceBytes();
                    }

                    @Override
                    public void endSlice() throws SQLException {
                        checkpointWithinSession();
                    }
                });
    }

    synchronized void noteOutOfMemory() {
        if (largeRows != null) {
            largeRows.noteOutOfMemory();
        }
    }

    /**
     * Takes a checkpoint once all other threads have closed their sessions. The caller's own session cannot commit
     * anything before the new log has been created.
     */
    private synchronized void checkpointWithinSession() throws SQLException {
        sliceWaits = true;
        try {
            while (!sessions.stream().allMatch(Thread.currentThread()::equals)) {
                pause();
            }
            takeCheckpoint(requireNonNull(engine));
            prepareLog();
        } finally {
            sliceWaits = false;
            notifyAll();
        }
    }

    private void takeCheckpoint(DuckDBConnection held) throws SQLException {
        beforeCheckpoint(held);
        DuckDbAccess.execute(held, "CHECKPOINT " + DuckDbDialect.CATALOG);
        checkpoints.taken();
        lastUsed = System.nanoTime();
    }

    private void beforeCheckpoint(DuckDBConnection held) throws SQLException {
        LargeRowsMarker large = requireNonNull(largeRows);
        if (large.hasUnstoredCount()) {
            prepareLog();
            large.store(held);
        }
        // Compaction changes rowids, on which a sliced merge relies, so it runs only while no session is open.
        if (large.arePresent() && sessions.isEmpty() && checkpoints.hasWork()) {
            compactor.compactIfDue(new Session(held), large.sliceBytes());
        }
    }

    private void prepareLog() throws SQLException {
        try {
            files.prepareLog();
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    private static SQLException cannotWrite(IOException cause) {
        return new SQLTransientException("it or a file beside it cannot be written: " + cause, cause);
    }

    synchronized void checkpointIfDue() throws SQLException {
        if (checkpoints.isDue()) {
            checkpoint(/* overdue= */ false);
        }
    }

    /**
     * Takes a checkpoint once no session is open, because a commit during or after it would make DuckDB create a log
     * that other users can read. A session that takes long postpones the checkpoint, so that other sessions can work.
     */
    private void checkpoint(boolean overdue) throws SQLException {
        boolean tooSoon =
                !sessions.isEmpty() && !hasPassed(overdue ? OVERDUE_RETRY : CHECKPOINT_RETRY, checkpointGaveUpAt);
        if (isCheckpointWaiting() || tooSoon || sessions.contains(Thread.currentThread())) {
            return;
        }
        checkpointWaits = true;
        try {
            long began = System.nanoTime();
            while (!sessions.isEmpty() && !hasPassed(checkpoints.patience(), began)) {
                pause();
            }
            if (!sessions.isEmpty()) {
                checkpointGaveUpAt = System.nanoTime();
                if (overdue) {
                    checkpoints.missedWhileOverdue();
                }
            } else if (engine != null && !broken) {
                takeCheckpoint(engine);
            }
        } finally {
            checkpointWaits = false;
            notifyAll();
        }
    }

    @SuppressWarnings("WaitNotInLoop") // The callers loop.
    private void pause() throws SQLException {
        try {
            wait(DuckDbAccess.POLL.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLTransientException("interrupted while waiting for the file", e);
        }
    }

    /** After a fatal error DuckDB refuses every statement until the file is opened again. */
    synchronized void reopenSoon() {
        broken = true;
    }

    /**
     * A commit that runs out of memory leaves its keys in any index that a user has created, where they would refuse those
     * rows for ever. So the file is closed without a checkpoint, and DuckDB rebuilds the index from its log.
     */
    synchronized void recoverIndexes() {
        try {
            if (engine != null
                    && new Session(engine).queryLong("SELECT count(*) FROM duckdb_tables() WHERE index_count > 0")
                            > 0) {
                broken = true;
                DuckDbAccess.execute(engine, "PRAGMA disable_checkpoint_on_shutdown");
            }
        } catch (SQLException e) {
            ErrorLog.log(DuckDbFile.class, "The indexes cannot be checked after a failed commit", e);
        }
    }

    private boolean hold(long memoryLimitBytes, DuckDbAccess.Role role, boolean nested)
            throws SQLException, IOException {
        releaseIfDue();
        if (engine != null) {
            return !mustRelease() && (nested || !isTurnOver());
        }
        return sharers > 0
                && (role == DuckDbAccess.Role.BORROWER || !DuckDbAccess.isWanted(path))
                && open(memoryLimitBytes, role);
    }

    private boolean open(long memoryLimitBytes, DuckDbAccess.Role role) throws SQLException, IOException {
        files.prepare();
        DuckDBConnection opened = DuckDbAccess.newEngine(files.temporaryFolder());
        try {
            DuckDbAccess.execute(opened, "SET memory_limit = '" + memoryLimitBytes + "B'");
            // A calling thread spins while one of DuckDB's threads does its work, which wastes a core that the source
            // needs. The setting counts the caller, so with up to three cores DuckDB starts no threads of its own.
            DuckDbAccess.execute(
                    opened, "SET threads = " + Math.max(1, Runtime.getRuntime().availableProcessors() / 2));
            if (Files.notExists(path)) {
                create(opened);
            }
            if (role == DuckDbAccess.Role.BORROWER) {
                DuckDbAccess.askAndAttach(opened, path, OPTIONS, DuckDbAccess.PATIENCE);
            } else if (!DuckDbAccess.tryAttach(opened, path, OPTIONS)) {
                return false;
            }
            // DuckDB would read a missing table's name as a file's path if the name ends like one.
            DuckDbAccess.execute(opened, "SET autoload_known_extensions = false; SET enable_external_access = false");
            // This optimizer rewrites QUALIFY row_number(), which every merge uses. In DuckDB 1.5 it can lose rows and
            // change values.
            DuckDbAccess.execute(opened, "SET GLOBAL disabled_optimizers = 'top_n_window_elimination'");
            boolean wasShortOfMemory = broken && largeRows != null && largeRows.arePresent();
            largeRows = new LargeRowsMarker(opened, memoryLimitBytes);
            if (wasShortOfMemory) {
                largeRows.noteOutOfMemory();
            }
            BatchFunction.register(opened, largeRows);
            // The driver's list of registered functions would grow with every opening.
            DuckDBDriver.clearFunctionsRegistry();
            engine = opened;
        } finally {
            if (engine == null) {
                opened.close();
            }
        }
        heldIdentity = identity();
        heldSince = System.nanoTime();
        lastUsed = heldSince;
        broken = false;
        long period = DuckDbAccess.POLL.toMillis();
        watch = TIMER.scheduleWithFixedDelay(this::releaseIfDue, period, period, TimeUnit.MILLISECONDS);
        return true;
    }

    private void create(DuckDBConnection opened) throws SQLException, IOException {
        Path draft = files.temporaryFolder().resolve(UUID.randomUUID() + ".duckdb");
        try {
            DuckDbAccess.attach(opened, draft, NEW_FILE);
            DuckDbAccess.execute(opened, "DETACH " + DuckDbDialect.CATALOG);
            files.moveIntoPlace(draft);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private synchronized void sessionClosed(Thread opener) {
        sessions.remove(opener);
        lastUsed = System.nanoTime();
        notifyAll();
    }

    private synchronized void releaseIfDue() {
        if (engine != null
                && sessions.isEmpty()
                && (mustRelease() || isTurnOver() || hasPassed(IDLE_BEFORE_RELEASE, lastUsed))) {
            release(engine);
        }
    }

    private boolean mustRelease() {
        boolean replaced = !Objects.equals(heldIdentity, identity());
        return sharers == 0 || broken || replaced;
    }

    private boolean isTurnOver() {
        return hasPassed(SHORTEST_TURN, heldSince) && DuckDbAccess.isWanted(path);
    }

    private void release(DuckDBConnection held) {
        requireNonNull(watch).cancel(false);
        try (held) {
            // Closing the connection takes a checkpoint.
            if (!broken && Objects.equals(heldIdentity, identity())) {
                beforeCheckpoint(held);
            }
            files.deleteEmptyLog();
        } catch (SQLException e) {
            throw new UnavailableException(path + " could not be closed: " + e.getMessage(), e);
        } finally {
            engine = null;
        }
    }

    /**
     * Returns a key that changes when the file is deleted or replaced, after which writes to the open file would be
     * lost.
     */
    private @Nullable Object identity() {
        try {
            return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
        } catch (IOException gone) {
            return null;
        }
    }

    private static boolean hasPassed(Duration duration, long sinceNanos) {
        return System.nanoTime() - sinceNanos >= duration.toNanos();
    }
}
