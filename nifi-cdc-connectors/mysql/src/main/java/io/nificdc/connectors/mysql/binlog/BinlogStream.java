package io.nificdc.connectors.mysql.binlog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.ChangeSink;
import io.nificdc.api.source.ChangeStream;
import io.nificdc.api.source.Ddl;
import io.nificdc.api.support.Utf8Buffer;
import io.nificdc.connectors.mysql.ddl.LoggedStatement;
import io.nificdc.connectors.mysql.ddl.ServerLookup;
import io.nificdc.connectors.mysql.ddl.StatementAnalyzer;
import io.nificdc.connectors.mysql.ddl.StatementEffect;
import io.nificdc.connectors.mysql.server.BinlogOffsets;
import io.nificdc.connectors.mysql.server.Charsets;
import io.nificdc.connectors.mysql.server.MySqlServer;
import io.nificdc.connectors.mysql.server.ServerTraits;
import io.nificdc.connectors.mysql.value.ByteCursor;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Reads the transactions in the binary log, and tells a sink what they do to tables. */
public final class BinlogStream implements ChangeStream {

    private static final Duration HOST_CHECK_INTERVAL = Duration.ofSeconds(30);
    private static final int MAX_TABLE_MAPS = 10_000;
    private static final int COMMIT_TIME_IN_GTID = 42;
    private static final int MARIADB_STANDALONE = 1;
    private static final int MARIADB_COMMIT_ID = 2;
    private static final int MARIADB_PREPARED_XA = 64;

    private final MySqlServer server;
    private final Charsets charsets;
    private final ServerTraits traits;
    private final StatementAnalyzer statements;
    private final CascadeTracker cascades;
    private final MergeEngineTables mergeTables;
    private final CrashDetector crashes = new CrashDetector();
    private final Consumer<ChangeSink> betweenGroups;

    /** The followed tables, by their names in the log. Two share one after a rename that changes only letter case. */
    private final Map<TableId, List<TableId>> spellings;

    private final Position from;
    private final EventReader events;
    private final ResumeTokenTracker tracker;
    private final Map<Long, TableMap> tableMaps = new HashMap<>();
    private final Map<TableId, TableMap> writtenInTransaction = new HashMap<>();
    private final XaTransactions xa = new XaTransactions();
    private final RowSequence sequences = new RowSequence();
    private final Utf8Buffer scratch = new Utf8Buffer();

    /**
     * Whether the stream is inside an event group: the transaction or single statement that follows one GTID event.
     */
    private boolean inGroup;

    private boolean inTransaction;
    private boolean drained;
    private long hostCheckedAt = System.nanoTime();

    private long groupMillis;
    private long committed;
    private long committedMillis;
    private long resumable;
    private long resumeForCommitted;

    public BinlogStream(
            MySqlServer server,
            Charsets charsets,
            Position from,
            Set<TableId> followed,
            Consumer<ChangeSink> betweenGroups) {
        this.server = server;
        this.traits = server.call(ServerTraits::read);
        this.statements = new StatementAnalyzer(traits, new ServerLookup(server, () -> groupMillis / 1000));

        this.mergeTables = new MergeEngineTables(server, traits, followed);

        this.betweenGroups = betweenGroups;
        this.spellings = followed.stream().collect(groupingBy(traits::inLog));
        this.charsets = charsets;
        this.from = from;
        this.tracker = new ResumeTokenTracker(server, from);
        this.cascades = new CascadeTracker(server, traits, followed, tracker);
        this.resumable = from.resumeOffset();
        this.committed = from.resumeOffset();
        this.groupMillis = from.sourceMillis();
        try {
            Socket socket = BinlogLogin.requestLog(
                    server.login(),
                    from.timeline().server(),
                    BinlogOffsets.file(resumable, from.label()),
                    BinlogOffsets.positionInFile(resumable));
            this.events = new EventReader(new BinlogConnection(socket), resumable);
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    @Override
    public boolean poll(ChangeSink sink, long waitMillis) {
        if (xa.isCommitting()) {
            if (!xa.applyNext(sink, events.offset())) {
                noteCommit();
            }
            return true;
        }
        if (!inGroup) {
            requireSameHost();
            betweenGroups.accept(sink);
        }
        try {
            BinlogEvent event = events.next(waitMillis, (head, size) -> admit(head, size, sink));
            if (event == null) {
                return false;
            }
            if (crashes.isFirstAfterCrash(event)) {
                afterCrash(sink);
            }
            handle(event, sink);
            drained = event.type() == BinlogEvent.HEARTBEAT || event.type() == BinlogEvent.HEARTBEAT_V2;
            // The end of a file is not a commit: the next file's resume token needs its first event, and a reader that
            // resumes must see how the last file ended.
            if (!inGroup && !event.endsFile() && !xa.isCommitting()) {
                noteCommit();
            }
            return true;
        } catch (IOException | IllegalArgumentException e) {
            throw unreadable(e);
        }
    }

    private void noteCommit() {
        tracker.commit();
        committed = events.offset();
        committedMillis = groupMillis;
        resumable = BinlogOffsets.canResumeAt(committed) ? committed : resumable;
        resumeForCommitted = Math.min(resumable, xa.oldestStart());
    }

    @Override
    public Position lastCommit() {
        return committed <= from.offset()
                ? from
                : new Position(
                        from.timeline(),
                        committed,
                        BinlogOffsets.label(committed, from.label()),
                        resumeForCommitted,
                        committedMillis,
                        tracker.resumeToken().text());
    }

    @Override
    public boolean isDrained() {
        return drained;
    }

    /**
     * Checks where the host name leads now, because after a switchover the old server may stay up and keep sending
     * heartbeats.
     */
    private void requireSameHost() {
        if (System.nanoTime() - hostCheckedAt > HOST_CHECK_INTERVAL.toNanos()) {
            hostCheckedAt = System.nanoTime();
            if (server.followHostName()
                    .filter(found -> !found.equals(from.timeline().server()))
                    .isPresent()) {
                throw new UnavailableException(server.login().uri() + " leads to another server now");
            }
        }
    }

    /**
     * Decides whether a large event is read. Unwanted rows and comments are skipped, because they may be larger than
     * the heap.
     */
    private boolean admit(BinlogEvent head, long size, ChangeSink sink) {
        RowEvent kind = RowEvent.of(head.type());
        TableMap map = kind == null ? null : tableMaps.get(head.body().unsigned(TableMap.ID_BYTES));
        boolean wanted = map == null
                ? !head.isHarmless()
                : sink.wants(map.table(), Long.MAX_VALUE)
                        || (requireNonNull(kind).operation() != RowEvent.Operation.INSERT
                                && cascades.isParent(map.table(), events.offset()));
        if (wanted) {
            sink.reserve(size);
        }
        return wanted;
    }

    /**
     * Handles a crash, after which the server has rolled back any transaction that the old file holds only in part.
     */
    private void afterCrash(ChangeSink sink) {
        Set<TableId> halfWritten = Set.copyOf(writtenInTransaction.keySet());
        xa.openXid().ifPresent(xa::discard);
        endGroup();
        // The drift is reported first, because it delays the snapshots that are requested below.
        apply((later, offset) -> later.compare(table -> true, offset, CrashDetector.DRIFT), sink);
        if (!halfWritten.isEmpty()) {
            reload(sink, halfWritten::contains, "a crash of the server has cut a transaction short");
            compareChildren(sink, halfWritten::contains);
        }
    }

    private void handle(BinlogEvent event, ChangeSink sink) {
        long sequence = sequences.advance(event, events.offset(), xa.isOpen());
        RowEvent rows = RowEvent.of(event.type());
        if (rows != null) {
            rows(rows, event, sequence, sink);
            return;
        }
        switch (event.type()) {
            case BinlogEvent.GTID, BinlogEvent.ANONYMOUS_GTID, BinlogEvent.TAGGED_GTID -> beginGroup(event, sink);
            case BinlogEvent.MARIADB_GTID -> beginMariaDbGroup(event, sink);
            case BinlogEvent.QUERY, BinlogEvent.EXECUTE_LOAD_QUERY, BinlogEvent.MARIADB_COMPRESSED_QUERY ->
                query(event, sink);
            case BinlogEvent.TABLE_MAP -> tableMap(event.body(), sink);
            case BinlogEvent.FORMAT_DESCRIPTION -> tracker.beginFile(event);
            case BinlogEvent.XID -> endGroup();
            case BinlogEvent.XA_PREPARE -> prepare(event);
            case BinlogEvent.ROTATE,
                    BinlogEvent.HEARTBEAT,
                    BinlogEvent.HEARTBEAT_V2,
                    BinlogEvent.TRANSACTION_PAYLOAD -> {}
            default -> {
                if (!event.isHarmless()) {
                    reload(
                            sink,
                            table -> true,
                            "the log has an incident, or an event of the unknown type " + event.type());
                }
            }
        }
    }

    private void beginGroup(BinlogEvent event, ChangeSink sink) {
        tracker.beginGroup(event, events.offset());
        inGroup = true;
        // The GTID event's commit time is preferred, because the header has only the second in which the last
        // statement began.
        boolean hasCommitTime =
                event.type() != BinlogEvent.TAGGED_GTID && event.body().remaining() >= COMMIT_TIME_IN_GTID + 7;
        beginTransaction(
                hasCommitTime
                        ? event.body().ahead(COMMIT_TIME_IN_GTID).unsigned(7) & ~(1L << 55)
                        : event.seconds() * 1_000_000,
                sink);
    }

    private void beginTransaction(long commitMicros, ChangeSink sink) {
        groupMillis = commitMicros / 1000;
        sink.beginTransaction(events.offset(), commitMicros);
    }

    /** MariaDB logs no BEGIN and no XA START: this event's flags stand for them. */
    private void beginMariaDbGroup(BinlogEvent event, ChangeSink sink) {
        tracker.beginGroup(event, events.offset());
        ByteCursor body = event.body().ahead(12);
        int flags = body.unsignedByte();
        inGroup = true;
        inTransaction = (flags & MARIADB_STANDALONE) == 0;
        beginTransaction(event.seconds() * 1_000_000, sink);
        if ((flags & MARIADB_PREPARED_XA) != 0) {
            body.skip((flags & MARIADB_COMMIT_ID) == 0 ? 0 : 8);
            xaStatement(XaStatement.startInMariaDb(body));
        }
    }

    private void endGroup() {
        inGroup = false;
        inTransaction = false;
        xa.endGroup();
        writtenInTransaction.clear();
        if (tableMaps.size() > MAX_TABLE_MAPS) {
            tableMaps.clear();
        }
    }

    private void query(BinlogEvent event, ChangeSink sink) {
        if (event.type() == BinlogEvent.QUERY && QueryEvent.isBegin(event)) {
            inGroup = true;
            inTransaction = true;
            return;
        }
        LoggedStatement query = QueryEvent.parse(event, charsets);
        Optional<XaStatement> xaStatement = XaStatement.parse(query.sql());
        if (xaStatement.isPresent()) {
            xaStatement(xaStatement.get());
        } else if (query.sql().startsWith("ROLLBACK")) {
            // A rollback is logged only if a non-transactional table was written, so only some of the rows before it
            // count.
            reload(sink, Set.copyOf(writtenInTransaction.keySet())::contains, "a transaction was partly rolled back");
            compareChildren(sink, writtenInTransaction::containsKey);
        } else if (query.sql().equals("COMMIT")) {
            // This COMMIT ends writes to non-transactional tables. Other writes end with an XID event.
            writtenInTransaction.values().forEach(map -> compareMembers(sink, mergeTables.reachedBy(map)));
        } else if (!query.sql().startsWith("SAVEPOINT")) {
            List<StatementEffect> effects = statements.effects(query, events.offset());
            if (!inTransaction) {
                cascades.effectsOfDdl(query.sql(), effects, events.offset()).forEach(effect -> apply(effect, sink));
            }
            for (StatementEffect statementEffect : effects) {
                followMergeTables(statementEffect, sink);
                switch (statementEffect) {
                    case StatementEffect.Unknown unknown -> {
                        reload(sink, unknown.tables(), unknown.reason());
                        if (inTransaction) {
                            compareChildren(sink, unknown.tables());
                        }
                    }
                    case StatementEffect.Understood known ->
                        apply((later, offset) -> later.ddl(known.tables(), offset, known.ddl()), sink);
                }
            }
        }
        if (!inTransaction || query.sql().equals("COMMIT") || query.sql().equals("ROLLBACK")) {
            endGroup();
        }
    }

    private void followMergeTables(StatementEffect statementEffect, ChangeSink sink) {
        if (statementEffect instanceof StatementEffect.Understood known && known.ddl() instanceof Ddl.Truncate) {
            compareMembers(sink, mergeTables.reachedFrom(known.tables()));
        } else if (statementEffect instanceof StatementEffect.Unknown unknown && inTransaction) {
            // This is a write that was logged as a statement.
            compareMembers(sink, mergeTables.reachedFrom(unknown.tables()));
        } else {
            mergeTables.noteDdl(events.offset());
        }
    }

    private void compareMembers(ChangeSink sink, Set<TableId> members) {
        if (!members.isEmpty()) {
            apply((later, offset) -> later.compare(members::contains, offset, MergeEngineTables.DRIFT), sink);
        }
    }

    private void xaStatement(XaStatement statement) {
        switch (statement.verb()) {
            case START -> {
                inTransaction = true;
                xa.start(statement.xid(), resumable);
            }
            case COMMIT -> commitXa(statement.xid());
            case ROLLBACK -> xa.discard(statement.xid());
            case END -> {}
        }
    }

    /** A commit up to the checkpoint is only read again, and has been applied before. */
    private void commitXa(String xid) {
        if (isNew()) {
            xa.commit(xid);
        } else {
            xa.discard(xid);
        }
    }

    private void prepare(BinlogEvent event) {
        boolean onePhase = event.body().unsignedByte() != 0;
        if (onePhase) {
            xa.openXid().ifPresent(this::commitXa);
        }
        endGroup();
    }

    private void tableMap(ByteCursor body, ChangeSink sink) {
        long id = body.unsigned(TableMap.ID_BYTES);
        TableMap known = tableMaps.get(id);
        if (known == null || !known.isSameAs(body)) {
            TableMap map = new TableMap(body, charsets::forCollation, traits.mariaDb());
            spellings.getOrDefault(traits.inLog(map.table()), List.of()).stream()
                    .max(Comparator.comparing(table -> sink.wants(table, events.offset())))
                    .ifPresent(map::spellAs);
            tableMaps.put(id, map);
        }
    }

    private void rows(RowEvent kind, BinlogEvent event, long sequence, ChangeSink sink) {
        TableMap map = tableMaps.get(event.body().unsigned(TableMap.ID_BYTES));
        if (map == null) {
            reload(sink, table -> true, "the log has rows without a table");
            return;
        }
        writtenInTransaction.put(map.table(), map);
        if (cascades.mayCascade(map, kind, event.body(), events.offset())) {
            applyRows(
                    List.of(map, kind, CascadeTracker.class),
                    cascades.effect(map, kind),
                    event.body().ahead(0),
                    sequence,
                    sink);
        }
        if (!xa.isOpen()) {
            apply((unused, offset) -> decode(map, kind, event.body(), sequence, sink, offset), sink);
        } else if (sink.wants(map.table(), Long.MAX_VALUE)) {
            applyRows(
                    List.of(map, kind),
                    (rows, at) -> (later, offset) -> decode(map, kind, rows, at, later, offset),
                    event.body(),
                    sequence,
                    sink);
        }
    }

    private void applyRows(
            Object key, XaTransactions.RowsEffect effect, ByteCursor rows, long sequence, ChangeSink sink) {
        if (!xa.isOpen()) {
            apply(effect.of(rows, sequence), sink);
        } else {
            xa.open().hold(key, effect, rows, sequence);
        }
    }

    private void decode(TableMap map, RowEvent kind, ByteCursor rows, long sequence, ChangeSink sink, long offset) {
        if (!sink.wants(map.table(), offset)) {
            return;
        }
        try {
            RowDecoder decoder = map.decoder();
            scratch.clear();
            sink.changes(
                    map.table(),
                    decoder.schema(),
                    offset,
                    changes -> decoder.decode(kind, rows, sequence, scratch, changes));
        } catch (IllegalArgumentException e) {
            ErrorLog.log(BinlogStream.class, "Rows of " + map.table() + " cannot be decoded", e);
            sink.reload(map.table()::equals, offset, at(offset, "rows in the log cannot be used: " + e.getMessage()));
        }
    }

    private void compareChildren(ChangeSink sink, Predicate<TableId> parents) {
        apply(cascades.effectOfUnknownWrites(parents, events.offset()), sink);
    }

    private void reload(ChangeSink sink, Predicate<TableId> tables, String reason) {
        apply((later, offset) -> later.reload(tables, offset, at(offset, reason)), sink);
    }

    /**
     * Applies an effect, or holds it until its XA transaction commits. An effect up to the checkpoint, on this server
     * or an earlier one, is dropped because it has been applied already.
     */
    private void apply(XaTransactions.Effect effect, ChangeSink sink) {
        if (xa.isOpen()) {
            xa.open().hold(effect);
        } else if (isNew()) {
            effect.apply(sink, events.offset());
        }
    }

    private boolean isNew() {
        return events.offset() > from.offset() && !tracker.isRepeat();
    }

    private String at(long offset, String reason) {
        return reason + ", at " + BinlogOffsets.label(offset, from.label());
    }

    private RuntimeException unreadable(Exception cause) {
        return LogErrors.of(
                "The binary log of " + server.login().uri() + " cannot be read after "
                        + lastCommit().label(),
                cause);
    }

    @Override
    public void close() {
        try (xa) {
            events.close();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }
}
