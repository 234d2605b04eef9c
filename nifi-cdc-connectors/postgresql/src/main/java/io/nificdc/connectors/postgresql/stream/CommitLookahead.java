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
 * Tells which commits may count after a lookup has met a row that had changed again. Its answer is too new until the log has
 * brought every transaction that the lookup saw. On a busy table the next lookup is ahead by then, so the commit that counts
 * is one just before the first transaction that the lookup did not see.
 */
final class CommitLookahead {
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);

    /** A commit that may count if no transaction that a lookup saw follows it. All of those end before {@code until}. */
    private record Candidate(Position commit, TransactionSnapshot seen, long until) {}

    private final Supplier<Position> lastRead;
    private final Set<TableId> tables = new HashSet<>();
    private final Deque<Candidate> candidates = new ArrayDeque<>();
    private @Nullable TransactionSnapshot seen;
    private long until;

    /** The newest commit that may count. Null while no lookup is ahead, when any may. */
    private @Nullable Position safe;

    private long safeSince;

    CommitLookahead(Supplier<Position> lastRead) {
        this.lastRead = lastRead;
    }

    /** Empty while no lookup is ahead. */
    Optional<Position> limit() {
        return Optional.ofNullable(safe);
    }

    /** Takes an answer that may be too new. */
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

    /** Takes a transaction before any of its changes. */
    void begin(int transaction, long commitAt) {
        reach(commitAt);
        candidates.removeIf(candidate -> candidate.seen.sees(transaction));
        if (seen != null && !seen.sees(transaction)) {
            candidates.add(new Candidate(lastRead.get(), seen, until));
        }
    }

    /** To be called between transactions, once all that were committed before an offset have been read. */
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

    /** A long backlog would hold every table, and the slot, back for as long as it takes to read. */
    boolean hasWaitedTooLong() {
        return safe != null && System.nanoTime() - safeSince > LONGEST_WAIT.toNanos();
    }

    /** Lets the last commit that was read count at once. The log puts the tables right, and they are in doubt until then. */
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
