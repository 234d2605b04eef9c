package io.nificdc.connectors.postgresql.server;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.nificdc.api.error.UnavailableException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/**
 * Which transactions a query saw. This matters because a commit is in the log before queries see it, for as long as a
 * synchronous standby takes to answer.
 */
public record TransactionSnapshot(int firstUnseen, Set<Integer> open) {
    private static final Duration PATIENCE = Duration.ofSeconds(3);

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
        RetryPolicy<TransactionSnapshot> polling = RetryPolicy.<TransactionSnapshot>builder()
                .handleIf((seen, failure) -> seen != null && !seen.sees(transaction))
                .withBackoff(Duration.ofMillis(1), Duration.ofMillis(200))
                .withMaxDuration(PATIENCE)
                .withMaxRetries(-1)
                .build();
        TransactionSnapshot seen = Failsafe.with(polling)
                .get(() -> parse(server.call(session -> session.queryText("SELECT txid_current_snapshot()"))));
        if (!seen.sees(transaction)) {
            throw new UnavailableException("Transaction " + Integer.toUnsignedString(transaction)
                    + " is in the log, but not yet visible. It may be waiting for a synchronous standby");
        }
        return seen;
    }
}
