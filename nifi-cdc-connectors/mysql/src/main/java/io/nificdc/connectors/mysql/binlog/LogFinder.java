package io.nificdc.connectors.mysql.binlog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.model.Position;
import io.nificdc.api.source.DamagedLogException;
import io.nificdc.api.source.LogContinuity;
import io.nificdc.api.source.StartPoint;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.server.BinlogOffsets;
import io.nificdc.connectors.mysql.server.GtidSet;
import io.nificdc.connectors.mysql.server.LogFiles;
import io.nificdc.connectors.mysql.server.MySqlLogin;
import io.nificdc.connectors.mysql.server.MySqlServer;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Finds positions in a server's binary log, and tells whether a stored position can still be resumed from. */
public final class LogFinder {
    private static final Pattern FILE_AND_OFFSET =
            Pattern.compile("(?:.*/)?([^/\\s]+\\.\\d+)(?:[\\s/:,|]+(\\d{1,18}))?");
    private static final int MAX_SET_SHOWN_LENGTH = 400;

    private final MySqlLogin login;
    private final LogFiles log;
    private final String server;
    private final List<LogFiles.LogFile> files;

    public LogFinder(MySqlLogin login, Session session) throws SQLException {
        this.login = login;
        this.log = new LogFiles(session);
        this.server = session.queryText("SELECT " + MySqlServer.IDENTITY);
        this.files = log.list();
    }

    public static boolean hasRepeatsAfter(Position position) {
        return position.offset() < ResumeToken.of(position).overlapEnd();
    }

    public LogContinuity trace(Position from) throws SQLException {
        try {
            return server.equals(from.timeline().server()) ? traceHere(from) : traceFromElsewhere(from);
        } catch (DamagedLogException e) {
            ErrorLog.log(LogFinder.class, "The log cannot be searched", e);
            return new LogContinuity.Lost(requireNonNull(e.getMessage()), false);
        }
    }

    private LogContinuity traceHere(Position from) throws SQLException {
        String name = BinlogOffsets.file(from.offset(), from.label());
        LogFiles.LogFile file = named(name).filter(LogFiles.LogFile::isReadable).orElse(null);
        long createdAt = ResumeToken.of(from).fileCreatedAt();
        if (from.offset() > files.getLast().end()
                || (file != null && (from.offset() > file.end() || (createdAt != 0 && createdAt != createdAt(name))))) {
            return LogContinuity.Lost.toOtherLog(
                    "The server's log has been reset, or the server restored: it no longer holds what was read up to "
                            + from.label());
        }
        String missing = firstMissing(from).orElse(null);
        if (missing == null) {
            return new LogContinuity.Intact();
        }
        GtidSet read = ResumeToken.of(from).transactions().orElse(null);
        GtidSet logged = log.logged().orElse(null);
        if (read != null && logged != null) {
            if (!logged.containsAll(read)) {
                return lacking(read, logged);
            }
            // Only an equal GTID set proves that the purged files held nothing unread, even after a reset.
            LogFiles.LogFile oldest = unbroken().getFirst();
            if (oldest.start() > from.offset()
                    && log.before(oldest.name()).toString().equals(read.toString())) {
                return new LogContinuity.Elsewhere(at(oldest, BinlogOffsets.FIRST_EVENT, read, 0));
            }
        }
        return new LogContinuity.Lost(
                "The file " + missing + " of the binary log has been purged or removed, and is needed after "
                        + from.label(),
                false);
    }

    private Optional<String> firstMissing(Position from) {
        Set<String> readable = files.stream()
                .filter(LogFiles.LogFile::isReadable)
                .map(LogFiles.LogFile::name)
                .collect(toSet());
        return LongStream.iterate(
                        from.resumeOffset(), offset -> offset <= files.getLast().end(), BinlogOffsets::startOfNextFile)
                .mapToObj(offset -> BinlogOffsets.file(offset, from.label()))
                .filter(name -> !readable.contains(name))
                .findFirst();
    }

    private LogContinuity traceFromElsewhere(Position from) throws SQLException {
        String change = "This is server " + server + ", but " + from.label() + " is in the log of server "
                + from.timeline().server();
        GtidSet read = ResumeToken.of(from).transactions().orElse(null);
        GtidSet logged = log.logged().orElse(null);
        if (read == null || logged == null) {
            return LogContinuity.Lost.toOtherLog(change + ". Without GTIDs on both, nothing tells where to go on here");
        }
        if (!logged.containsAll(read)) {
            return LogContinuity.Lost.toOtherLog(
                    change + ". " + lacking(read, logged).cause());
        }
        return after(read)
                .<LogContinuity>map(LogContinuity.Elsewhere::new)
                .orElseGet(() -> new LogContinuity.Lost(
                        change + ". It has purged transactions that come after " + shown(read), false));
    }

    private static LogContinuity.Lost lacking(GtidSet read, GtidSet logged) {
        return LogContinuity.Lost.toOtherLog("The server lacks transactions that were read: it has " + shown(logged)
                + ", and the copy has " + shown(read));
    }

    private static String shown(GtidSet set) {
        return "'" + StringUtils.abbreviate(set.toString(), MAX_SET_SHOWN_LENGTH) + "'";
    }

    /**
     * Returns the start of the newest file before which the log has only these transactions. The stream skips those of
     * them that come later.
     */
    private Optional<Position> after(GtidSet read) throws SQLException {
        for (LogFiles.LogFile file : unbroken().reversed()) {
            if (read.containsAll(log.before(file.name()))) {
                return Optional.of(at(
                        file,
                        BinlogOffsets.FIRST_EVENT,
                        read,
                        log.list().getLast().end()));
            }
        }
        return Optional.empty();
    }

    /** Returns the files from which the log can be read to its end without a gap. */
    private List<LogFiles.LogFile> unbroken() {
        int first = files.size() - 1;
        while (first > 0
                && files.get(first - 1).isReadable()
                && BinlogOffsets.startOfNextFile(files.get(first - 1).start())
                        == files.get(first).start()) {
            first--;
        }
        return files.subList(first, files.size());
    }

    public Position locate(StartPoint place) throws SQLException {
        return switch (place) {
            case StartPoint.Earliest unused -> startOf(unbroken().getFirst());
            // The GTID set may hold a few transactions from just after the position, which are read next.
            case StartPoint.Latest unused ->
                at(files.getLast(), files.getLast().size(), log.logged().orElse(null), 0);
            case StartPoint.After after -> startOf(nextFile(after.lost()));
            case StartPoint.Typed typed -> typed(typed.text());
        };
    }

    private LogFiles.LogFile nextFile(Position lost) throws SQLException {
        boolean otherLog = trace(lost) instanceof LogContinuity.Lost how && how.mayLackChanges();
        return unbroken().stream()
                .filter(file -> otherLog || !server.equals(lost.timeline().server()) || file.start() > lost.offset())
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "the log has no later file. Run FLUSH BINARY LOGS, or choose Most Recent Position"));
    }

    private Position typed(String typed) throws SQLException {
        String text = typed.replaceAll("['\"`]", "").strip();
        Matcher place = FILE_AND_OFFSET.matcher(text);
        if (!place.matches()) {
            GtidSet done = gtids(text);
            if (log.logged().filter(logged -> logged.containsAll(done)).isEmpty()) {
                throw new IllegalArgumentException(
                        "the server has GTIDs off, or has not executed all of Recovery Position");
            }
            return after(done)
                    .orElseThrow(() -> new IllegalArgumentException(
                            "the server has purged transactions that Recovery Position does not hold"));
        }
        LogFiles.LogFile file = named(place.group(1))
                .filter(unbroken()::contains)
                .orElseThrow(() -> new IllegalArgumentException("the server has no file " + place.group(1)
                        + ". Its log goes from " + unbroken().getFirst().name() + " to "
                        + files.getLast().name()));
        long position = place.group(2) == null ? BinlogOffsets.FIRST_EVENT : Long.parseLong(place.group(2));
        if (!log.isBetweenTransactions(file, position)) {
            throw new IllegalArgumentException(
                    file.name() + "/" + position + " is not between two transactions. SHOW BINLOG EVENTS IN '"
                            + file.name() + "' lists where they begin");
        }
        // In the middle of a file the GTID set is unknown. The stream learns it at the start of the next file.
        return position == BinlogOffsets.FIRST_EVENT ? startOf(file) : at(file, position, null, 0);
    }

    private static GtidSet gtids(String text) {
        String forms =
                "Recovery Position must be a file such as binlog.000042, a file and an offset such as binlog.000042/157, or a GTID set";
        if (text.isEmpty()) {
            throw new IllegalArgumentException(forms + ", and it is empty");
        }
        try {
            return GtidSet.parse(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(forms + ": " + e.getMessage(), e);
        }
    }

    private Optional<LogFiles.LogFile> named(String name) {
        return files.stream().filter(file -> file.name().equals(name)).findAny();
    }

    private Position startOf(LogFiles.LogFile file) throws SQLException {
        return at(file, BinlogOffsets.FIRST_EVENT, log.logged().isPresent() ? log.before(file.name()) : null, 0);
    }

    private Position at(LogFiles.LogFile file, long position, @Nullable GtidSet gtids, long overlapEnd) {
        return BinlogOffsets.position(
                server,
                file.name(),
                position,
                new ResumeToken(createdAt(file.name()), overlapEnd, gtids == null ? null : gtids.toString()).text());
    }

    /** Reads a file's creation time from its first event, because no SQL statement shows it. */
    private long createdAt(String file) {
        try (EventReader events = new EventReader(
                new BinlogConnection(BinlogLogin.requestLog(login, server, file, BinlogOffsets.FIRST_EVENT)), 0)) {
            while (true) {
                BinlogEvent event = events.next(login.configuration().connectTimeout(), (head, size) -> false);
                if (event != null && event.type() == BinlogEvent.FORMAT_DESCRIPTION) {
                    return event.seconds();
                }
            }
        } catch (IOException | IllegalArgumentException e) {
            throw LogErrors.of("The file " + file + " of " + login.uri() + " cannot be read", e);
        }
    }
}
