package io.nificdc.connectors.postgresql.stream;

import io.nificdc.api.model.Position;
import io.nificdc.api.model.SuspectedDrift;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.ChangeSink;
import io.nificdc.connectors.postgresql.server.TransactionSnapshot;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which commits may be reported to the engine after a lookup has found a row that had changed again. The
 * lookup's answer is too new until the log has delivered every transaction that the lookup saw. On a busy table the
 * next lookup is ahead by then, so the commit that is reported is the one just before the first transaction that the
 * lookup did not see.
 */
final class CommitLookahead {
    private static final Duration MAX_WAIT = Duration.ofMinutes(5);

    /**
     * A commit that may be reported if no transaction that a lookup saw follows it. All those transactions end before
     * {@code until}.
     */
    private record Candidate(Position commit, TransactionSnapshot seen, long until) {}

    private final Supplier<Position> lastRead;
    private final Set<TableId> tables = new HashSet<>();
    private final Deque<Candidate> candidates = new ArrayDeque<>();
    private @Nullable TransactionSnapshot seen;
    private long until;

    /**
     * The newest commit that may be reported. It is null while no lookup is ahead of the log, when any commit may be.
     */
    private @Nullable Position safe;

    private long safeSince;

    CommitLookahead(Supplier<Position> lastRead) {
        this.lastRead = lastRead;
    }

    /** Returns the newest commit that may be reported, or empty while no lookup is ahead of the log. */
    Optional<Position> limit() {
        return Optional.ofNullable(safe);
    }

    /** Records that a lookup's answer may be newer than the log that has been read. */
    void note(TableId table, TransactionSnapshot visibility, LongSupplier logEnd) {
        if (safe == null) {
            allow(lastRead.get());
        }
        tables.add(table);
        if (!visibility.equals(seen)) {
            seen = visibility;
            until = logEnd.getAsLong();
        }
    }

    /** Records the start of a transaction, and must be called before any of its changes. */
    void begin(int transaction, long commitAt) {
        reach(commitAt);
        candidates.removeIf(candidate -> candidate.seen.sees(transaction));
        if (seen != null && !seen.sees(transaction)) {
            candidates.add(new Candidate(lastRead.get(), seen, until));
        }
    }

    /**
     * Records that all transactions committed before an offset have been read. It must be called between transactions.
     */
    void reach(long offset) {
        while (!candidates.isEmpty() && candidates.peek().until <= offset) {
            allow(candidates.remove().commit);
        }
        if (safe != null && offset >= until) {
            tables.clear();
            seen = null;
            safe = null;
        }
    }

    /**
     * The wait is limited, because a long backlog would otherwise delay every table, and the slot, until it has been
     * read.
     */
    boolean hasWaitedTooLong() {
        return safe != null && System.nanoTime() - safeSince > MAX_WAIT.toNanos();
    }

    /**
     * Lets the last commit that was read be reported at once. Later changes in the log correct the tables, which have
     * suspected drift until then.
     */
    void giveUp(ChangeSink sink) {
        Position read = lastRead.get();
        if (safe != null && read.isAfter(safe)) {
            sink.compare(
                    Set.copyOf(tables)::contains,
                    until,
                    SuspectedDrift.missedChanges(
                            "values that the log lacks were looked up in rows that had changed again"));
            candidates.clear();
        }
        if (safe != null) {
            allow(read);
        }
    }

    private void allow(Position commit) {
        safe = commit;
        safeSince = System.nanoTime();
    }
}
