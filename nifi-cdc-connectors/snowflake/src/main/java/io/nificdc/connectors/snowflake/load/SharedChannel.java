package io.nificdc.connectors.snowflake.load;

import static java.util.Objects.requireNonNullElse;

import io.nificdc.api.destination.Batch;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An open channel that many batches are sent on without waiting. Their offset tokens are rising numbers, so one status
 * confirms all batches up to its token. After any error no further batch is confirmed, because opening the channel
 * again discards the rows that it has not committed.
 *
 * <p>One thread at a time may send, while any number wait.
 */
final class SharedChannel {
    private final Channels.Channel channel;
    private volatile long lastSent;
    private volatile long committed;
    private volatile Instant lastUsed = Instant.now();
    private volatile @Nullable SQLException failure;

    SharedChannel(Channels.Channel channel) {
        this.channel = channel;
    }

    /** The number must be above all that were ever sent under this channel's name. */
    void send(Batch batch, long number) throws SQLException, IOException {
        boolean isSent = false;
        try {
            channel.send(batch, Long.toString(number));
            lastSent = number;
            lastUsed = Instant.now();
            isSent = true;
        } finally {
            if (!isSent) {
                fail(new SQLTransientException("a channel must be opened again, as a later batch on it has failed"));
            }
        }
    }

    synchronized boolean hasCommitted(long number) throws SQLException {
        if (committed < number && failure == null) {
            try {
                channel.committedToken().ifPresent(token -> committed = lastWholeBatch(token));
            } catch (SQLException e) {
                failure = e;
            }
        }
        SQLException failed = failure;
        if (committed < number && failed != null) {
            throw failed;
        }
        return committed >= number;
    }

    private static long lastWholeBatch(String token) {
        return token.startsWith(Channels.PART_OF)
                ? Long.parseLong(token.substring(Channels.PART_OF.length())) - 1
                : Long.parseLong(token);
    }

    /** It waits for a status call in progress, which could otherwise take the next opening's token for its own. */
    synchronized void fail(SQLException cause) {
        failure = requireNonNullElse(failure, cause);
    }

    boolean hasFailed() {
        return failure != null;
    }

    boolean isIdleSince(Instant time) {
        return lastUsed.isBefore(time) && (hasFailed() || committed >= lastSent);
    }

    void release() throws SQLException {
        channel.release();
    }
}
