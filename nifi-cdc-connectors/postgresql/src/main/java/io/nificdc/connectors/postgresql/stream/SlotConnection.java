package io.nificdc.connectors.postgresql.stream;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.failsafe.function.CheckedSupplier;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Position;
import io.nificdc.api.source.DamagedLogException;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.postgresql.server.Lsn;
import io.nificdc.connectors.postgresql.server.PostgresServer;
import io.nificdc.connectors.postgresql.server.ResumeToken;
import io.nificdc.connectors.postgresql.server.ServerEncoding;
import io.nificdc.connectors.postgresql.server.Slot;
import io.nificdc.connectors.postgresql.server.SynchronousStandbys;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyDual;

/**
 * Speaks the streaming replication protocol on one slot. The driver's own stream class is not used, because it would
 * confirm LSNs that have only been received.
 */
final class SlotConnection implements AutoCloseable {
    private static final long PING_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long SLOT_CHECK_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final int STATUS_BYTES = 34;
    private static final int MAX_BYTES_AHEAD = 1024 * 1024;

    /**
     * The SQLSTATEs with which decoding cannot go on: the publication did not exist at a change, text is invalid, a
     * file is missing, or data is corrupt.
     */
    private static final Pattern UNDECODABLE = Pattern.compile("42704|22021|22P05|58P01|XX00[01]");

    private final PostgresServer server;
    private final String slot;
    private final Connection connection;
    private final int process;
    private final ServerEncoding encoding;
    private final CopyDual copy;
    private final Deque<PgOutputMessage> ahead = new ArrayDeque<>();
    private Map<String, String> facts = Map.of();
    private ResumeToken resumeToken;
    private long received;
    private long confirmed;
    private long lastPing;
    private long lastSlotCheck;

    SlotConnection(PostgresServer server, String publication, String slot, Position from) {
        this.server = server;
        this.slot = slot;
        this.received = from.offset();
        try {
            connection = server.login().connectForReplication();
        } catch (SQLException e) {
            throw server.unavailable(e);
        }
        boolean open = false;
        try {
            Session session = new Session(connection);
            process = (int) session.queryLong("SELECT pg_backend_pid()");
            resumeToken =
                    ResumeToken.resuming(from, slot, server.status(session).requireLogOf(from), publication);
            if (Slot.find(session, slot).filter(Slot::lacksFailover).isPresent()) {
                retryWhileInUse(() -> session.execute("ALTER_REPLICATION_SLOT " + Quotes.name(slot) + " (FAILOVER)"));
            }
            encoding = ServerEncoding.adopt(server, session, publication);
            String start = "START_REPLICATION SLOT " + Quotes.name(slot) + " LOGICAL " + from.label()
                    + " (proto_version '1', publication_names "
                    + Quotes.text(Quotes.name(publication)) + ")";
            copy = retryWhileInUse(
                    () -> PostgresServer.driver(session).getCopyAPI().copyDual(start));
            // The server silently skips ahead if the slot starts after the requested LSN. Check that now, when nobody
            // else can move the slot.
            checkSlot().gapAfter(from).ifPresent(gap -> {
                throw new UnavailableException(gap);
            });
            lastPing = System.nanoTime() - PING_NANOS;
            open = true;
        } catch (SQLException e) {
            throw explain(e);
        } finally {
            if (!open) {
                close();
            }
        }
    }

    /**
     * Retries a command while the slot is in use, because the last epoch's server process may take a moment to release
     * it.
     */
    private static <T> T retryWhileInUse(CheckedSupplier<T> command) throws SQLException {
        RetryPolicy<T> retries = RetryPolicy.<T>builder()
                .handleIf(
                        failure -> failure instanceof SQLException refusal && Slot.IN_USE.equals(refusal.getSQLState()))
                .withDelay(Duration.ofMillis(50))
                .withMaxRetries(40)
                .build();
        try {
            return Failsafe.with(retries).get(command);
        } catch (FailsafeException e) {
            throw e.getCause() instanceof SQLException refusal ? refusal : new SQLException(e);
        }
    }

    ServerEncoding encoding() {
        return encoding;
    }

    /** Returns the next message, or null if none has arrived. */
    @Nullable
    PgOutputMessage next() {
        PgOutputMessage message = ahead.isEmpty() ? receive() : ahead.poll();
        if (message != null && message.kind == 'C') {
            resumeToken = resumeToken.after(message.body, message.body.position() - 1);
        }
        return message;
    }

    /** Returns the resume token for a position after the last commit that {@link #next} has returned. */
    String resumeToken() {
        return resumeToken.stored();
    }

    /** Returns some messages that have already arrived, and that {@link #next} will return later. */
    Collection<PgOutputMessage> upcoming() {
        long bytes = ahead.stream().mapToLong(PgOutputMessage::size).sum();
        for (PgOutputMessage message;
                bytes < MAX_BYTES_AHEAD && (message = receive()) != null;
                bytes += message.size()) {
            ahead.add(message);
        }
        return ahead;
    }

    private @Nullable PgOutputMessage receive() {
        try {
            byte[] bytes = copy.readFromCopy(false);
            if (bytes == null && !copy.isActive()) {
                throw new UnavailableException(server.login().uri() + " has ended the replication stream");
            }
            return bytes == null ? null : new PgOutputMessage(bytes);
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    void noteReceived(long lsn) {
        received = lsn;
    }

    void confirm(long lsn) {
        confirmed = lsn;
    }

    /**
     * Sends a status update if one is due. The update confirms the checkpoint, keeps the server from timing out the
     * connection, and asks for the server's position.
     */
    void sendStatusIfDue() {
        long now = System.nanoTime();
        if (now - lastPing >= PING_NANOS) {
            lastPing = now;
            ByteBuffer status = ByteBuffer.allocate(STATUS_BYTES)
                    .put((byte) 'r')
                    .putLong(received)
                    .putLong(confirmed)
                    .putLong(confirmed)
                    .putLong(PgOutputMessage.serverMicros(System.currentTimeMillis()))
                    .put((byte) 1);
            try {
                copy.writeToCopy(status.array(), 0, STATUS_BYTES);
                copy.flushCopy();
            } catch (SQLException e) {
                throw explain(e);
            }
        }
        if (now - lastSlotCheck >= SLOT_CHECK_NANOS) {
            checkSlot();
        }
    }

    /**
     * Checks that the server still sends the slot to this connection. Silence proves nothing, because the server may
     * be decoding a long transaction. But if the status updates get lost, the server releases the slot.
     */
    private Slot checkSlot() {
        server.call(SynchronousStandbys::conflict).ifPresent(conflict -> {
            throw new UnavailableException(conflict);
        });
        Slot present = server.call(session -> Slot.find(session, slot))
                .filter(found -> found.holder() == process)
                .orElseThrow(() -> new UnavailableException(
                        "The server no longer sends the replication slot " + slot + " to this reader"));
        lastSlotCheck = System.nanoTime();
        facts = Map.of("replication.slot", slot, "wal.retained.bytes", Long.toString(present.retainedBytes()));
        return present;
    }

    Map<String, String> viewStateEntries() {
        return facts;
    }

    private RuntimeException explain(SQLException failure) {
        return UNDECODABLE.matcher(String.valueOf(failure.getSQLState())).matches()
                ? new DamagedLogException(
                        "The server cannot decode its log after " + Lsn.label(received) + ": " + failure.getMessage(),
                        failure)
                : server.unavailable(failure);
    }

    /** Aborts the connection, because an orderly close would wait for the rest of a long transaction. */
    @Override
    public void close() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            throw server.unavailable(e);
        }
    }
}
