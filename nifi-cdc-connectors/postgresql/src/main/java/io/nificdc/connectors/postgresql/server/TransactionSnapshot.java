package io.nificdc.connectors.postgresql.server;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.support.Backoff;
import io.nificdc.api.support.Polling;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/**
 * Which transactions a query saw. This matters because a commit is in the log before queries see it, for as long as a
 * synchronous standby takes to answer.
 */
public record TransactionSnapshot(int firstUnseen, Set<Integer> open) {
    private static final Duration TIMEOUT = Duration.ofSeconds(3);
    private static final Backoff POLL_PAUSES = new Backoff(Duration.ofMillis(1), Duration.ofMillis(200));

    /**
     * Parses the text of txid_current_snapshot(). Only the lower 32 bits of each id are kept, because the log has no
     * more.
     */
    public static TransactionSnapshot parse(String snapshot) {
        List<Integer> ids = Arrays.stream(snapshot.split("[:,]"))
                .map(id -> (int) Long.parseLong(id))
                .toList();
        return new TransactionSnapshot(ids.get(1), Set.copyOf(ids.subList(2, ids.size())));
    }

    public boolean sees(int transaction) {
        return transaction - firstUnseen < 0 && !open.contains(transaction);
    }

    public static TransactionSnapshot await(PostgresServer server, int transaction) {
        TransactionSnapshot seen = Polling.until(
                TIMEOUT,
                POLL_PAUSES,
                () -> parse(server.call(session -> session.queryText("SELECT txid_current_snapshot()"))),
                snapshot -> snapshot.sees(transaction));
        if (!seen.sees(transaction)) {
            throw new UnavailableException("Transaction " + Integer.toUnsignedString(transaction)
                    + " is in the log, but not yet visible. It may be waiting for a synchronous standby");
        }
        return seen;
    }
}
