package io.nificdc.connectors.postgresql.server;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Position;
import io.nificdc.api.source.LogContinuity;
import io.nificdc.api.source.StartPoint;
import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** Finds the connector's position in its replication slot, and creates the slot if it does not exist. */
public final class Slots {
    private static final int FIRST_WITH_FAILOVER = 17;

    private final PostgresServer server;
    private final String publication;
    private final String chosen;

    /** If {@code chosen} is blank, the connector names its slot itself. */
    public Slots(PostgresServer server, String publication, String chosen) {
        this.server = server;
        this.publication = publication;
        this.chosen = parseName(chosen);
    }

    /** Normalises a slot's name, or throws {@link IllegalArgumentException} with a message for the user. */
    public static String parseName(String typed) {
        if (!typed.strip().matches("\\w{0,63}")) {
            throw new IllegalArgumentException(
                    "a replication slot's name has at most 63 letters, digits and underscores");
        }
        return typed.strip().toLowerCase(Locale.ROOT);
    }

    public String chosen() {
        return chosen;
    }

    public String nameAt(Position position) {
        return chosen.isEmpty() ? ResumeToken.of(position).slot() : chosen;
    }

    public Position begin(String installation) {
        String name = chosen.isEmpty() ? Slot.PREFIX + installation.replaceAll("[^a-z0-9]", "") : chosen;
        return server.call(session -> {
            Slot slot = provide(session, name);
            return start(session, slot, Lsn.end(session));
        });
    }

    private Position start(Session session, Slot slot, long lsn) throws SQLException {
        LogStatus status = server.status(session);
        return Lsn.position(
                status.log(),
                lsn,
                0,
                ResumeToken.startingAt(lsn, slot.name(), status, publication).stored());
    }

    public LogContinuity trace(Position from) {
        server.dropConnections();
        return server.call(session -> {
            LogStatus status = server.status(session);
            if (!holdsLogUpTo(from, status.log(), Lsn.end(session))) {
                return LogContinuity.Lost.toOtherLog(server.login().uri() + " lacks the log up to " + from.label()
                        + ". It is another database, a restored one, or a standby that was promoted too early");
            }
            boolean sameLog = status.log().equals(from.timeline().server());
            boolean restarted = ResumeToken.of(from).precedesRestart(status);
            Slot slot = Slot.find(session, nameAt(from)).orElse(null);
            Optional<String> gap = slot == null
                    ? Optional.of("The replication slot " + nameAt(from) + " does not exist")
                    : slot.fits() ? slot.gapAfter(from) : Optional.of(slot.mismatch());
            if (gap.isPresent()) {
                return sameLog && restarted
                        ? new LogContinuity.Lost(
                                gap.get() + ". The server has been started since, and may have been restored", true)
                        : new LogContinuity.Lost(gap.get(), false);
            }
            Optional<LogContinuity> restore =
                    restarted ? signOfRestore(session, requireNonNull(slot), from) : Optional.empty();
            if (restore.isPresent()) {
                return restore.get();
            }
            return sameLog
                    ? new LogContinuity.Intact()
                    : new LogContinuity.Elsewhere(
                            Lsn.position(status.log(), from.offset(), from.sourceMillis(), from.resumeToken()));
        });
    }

    private Optional<LogContinuity> signOfRestore(Session session, Slot slot, Position from) throws SQLException {
        try {
            return ResumeToken.of(from).differsFrom(session, slot, publication, from)
                    ? Optional.of(LogContinuity.Lost.toOtherLog(
                            "The log of " + server.login().uri() + " has other commits before " + from.label()
                                    + " than those that were read, so the server has been restored from a backup"))
                    : Optional.empty();
        } catch (SQLException e) {
            if (PostgresServer.isTransient(e) || Slot.IN_USE.equals(e.getSQLState())) {
                throw e;
            }
            return Optional.of(new LogContinuity.Lost(
                    "The server has been started again, and may have been restored. It cannot decode its log before "
                            + from.label() + ": " + e.getMessage(),
                    true));
        }
    }

    /**
     * Returns whether the server has the position's log. A later timeline contains an earlier one up to the LSN at
     * which its history says that they forked.
     */
    private boolean holdsLogUpTo(Position from, String log, long end) {
        String[] then = from.timeline().server().split("\\.", 2);
        String[] now = log.split("\\.", 2);
        if (Arrays.equals(then, now)) {
            return from.offset() <= end;
        }
        if (!then[0].equals(now[0]) || Integer.parseInt(now[1]) < Integer.parseInt(then[1])) {
            return false;
        }
        String history = server.callForReplication(
                session -> session.query("TIMELINE_HISTORY " + now[1], row -> row.getString(2))
                        .getFirst());
        return history.lines()
                .map(line -> line.split("\t", 3))
                .anyMatch(entry -> entry[0].equals(then[1]) && Lsn.parse(entry[1]) >= from.offset());
    }

    public Position locate(StartPoint place, Position checkpoint) {
        return server.call(session -> {
            Slot slot = provide(session, nameAt(checkpoint));
            long end = Lsn.end(session);
            long lsn = switch (place) {
                case StartPoint.Earliest unused -> slot.confirmed();
                case StartPoint.After unused -> slot.confirmed();
                case StartPoint.Latest unused -> end;
                case StartPoint.Typed typed -> Lsn.parse(typed.text());
            };
            if (lsn < slot.confirmed() || lsn > end) {
                throw new IllegalArgumentException("the replication slot " + slot.name() + " reaches only from "
                        + Lsn.label(slot.confirmed()) + " to " + Lsn.label(end));
            }
            return start(session, slot, lsn);
        });
    }

    /** Returns the slot, and creates it if needed. An invalidated slot can never be read again, so it is replaced. */
    private static Slot provide(Session session, String name) throws SQLException {
        Slot slot = Slot.find(session, name).orElse(null);
        if (slot != null && !slot.fits()) {
            throw new UnavailableException(slot.mismatch());
        }
        if (slot != null && slot.invalidated()) {
            session.execute("SELECT pg_drop_replication_slot(?)", name);
        }
        if (slot == null || slot.invalidated()) {
            create(session, name);
        }
        return Slot.find(session, name)
                .filter(made -> made.confirmed() != 0)
                .orElseThrow(
                        () -> new UnavailableException("The replication slot " + name + " is still being created"));
    }

    private static void create(Session session, String name) throws SQLException {
        PostgresServer.extendTimeout(session);
        try {
            session.inTransaction(open -> {
                open.execute("SET LOCAL lock_timeout = '60s'");
                return open.execute(
                        "SELECT pg_create_logical_replication_slot(?, 'pgoutput'"
                                + (PostgresServer.version(open) >= FIRST_WITH_FAILOVER ? ", failover => true)" : ")"),
                        name);
            });
        } catch (SQLException e) {
            if (PostgresServer.LOCK_TIMEOUT.equals(e.getSQLState())) {
                throw new UnavailableException(
                        "The replication slot " + name
                                + " can be created only once the transactions that are open have ended. See pg_stat_activity and pg_prepared_xacts",
                        e);
            }
            throw e;
        }
    }
}
