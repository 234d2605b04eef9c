package io.nificdc.connectors.postgresql;

import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.model.SuspectedDrift;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.ValueRange;
import io.nificdc.api.source.ChangeStream;
import io.nificdc.api.source.LogContinuity;
import io.nificdc.api.source.Source;
import io.nificdc.api.source.SourceTable;
import io.nificdc.api.source.StartPoint;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.postgresql.catalog.CatalogTable;
import io.nificdc.connectors.postgresql.catalog.DeclaredTable;
import io.nificdc.connectors.postgresql.catalog.TableCatalog;
import io.nificdc.connectors.postgresql.catalog.UnsupportedTables;
import io.nificdc.connectors.postgresql.server.LogStatus;
import io.nificdc.connectors.postgresql.server.Lsn;
import io.nificdc.connectors.postgresql.server.PostgresLogin;
import io.nificdc.connectors.postgresql.server.PostgresServer;
import io.nificdc.connectors.postgresql.server.Slot;
import io.nificdc.connectors.postgresql.server.Slots;
import io.nificdc.connectors.postgresql.snapshot.OpenWriters;
import io.nificdc.connectors.postgresql.snapshot.PostgresTable;
import io.nificdc.connectors.postgresql.snapshot.StalePublicationGuard;
import io.nificdc.connectors.postgresql.stream.WalStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One PostgreSQL database as the source, read through a publication and a replication slot. */
public final class PostgresSource implements Source {
    private final PostgresServer server;
    private final TableCatalog catalog;
    private final UnsupportedTables refusals;
    private final Slots slots;
    private final OpenWriters writers;
    private final StalePublicationGuard staleDecoding;
    private volatile long lastEnd;

    /** Connects only when first used. {@code slot} is blank if the connector is to name it. */
    public PostgresSource(PostgresLogin login, String publication, String slot) {
        this.server = new PostgresServer(login);
        this.catalog = new TableCatalog(publication);
        this.refusals = new UnsupportedTables(publication);
        this.slots = new Slots(server, publication, slot);
        this.staleDecoding = new StalePublicationGuard(server, publication);
        this.writers = new OpenWriters(server);
    }

    @Override
    public String uri() {
        return server.login().uri();
    }

    @Override
    public List<CheckResult> check() {
        return new ServerChecks(server, catalog, slots).required();
    }

    @Override
    public List<CheckResult> advise(Set<TableId> tables) {
        return new ServerChecks(server, catalog, slots).advice(tables);
    }

    @Override
    public List<TableId> tables() {
        return server.call(TableCatalog::tables);
    }

    @Override
    public Map<TableId, String> refusals(Predicate<TableId> selected) {
        return server.call(session -> refusals.find(session, selected));
    }

    @Override
    public String howToSelect() {
        return "Set Included Table Names, or an Included Table Regex that matches the whole of schema.table, such as public\\..*";
    }

    @Override
    public SourceTable describe(TableId table) {
        return PostgresTable.describe(server, catalog, table);
    }

    /** Format 1 computed generated values anew, and gave a narrow destination the nearest date or time that it holds. */
    @Override
    public Optional<Upgrade> upgrade(Supplier<SourceTableSchema> stored, ValueRange range) {
        SourceTableSchema declaration = DeclaredTable.of(stored.get()).declaration();
        boolean clamped = declaration.schema().columns().stream()
                .anyMatch(column -> range.greatest(column.type().kind()) != Long.MAX_VALUE);
        return Optional.of(new Upgrade(
                declaration,
                Optional.of(SuspectedDrift.missedChanges(
                                "an earlier release may have altered its generated values, dates or times"))
                        .filter(doubt -> clamped || !declaration.unlogged().isEmpty())));
    }

    @Override
    public List<String> warnings(TableId table, List<String> logicalKey) {
        return server.call(session -> catalog.describe(session, List.of(table))).values().stream()
                .flatMap(present ->
                        Stream.concat(present.identityWarning().stream(), keyWarning(present, logicalKey).stream()))
                .toList();
    }

    private static Optional<String> keyWarning(CatalogTable table, List<String> logicalKey) {
        return Optional.of(
                        "no unique index guards its key from Table Key Configuration JSON, and rows that come to share one become one row")
                .filter(warning -> !logicalKey.isEmpty()
                        && table.indexes().stream()
                                .noneMatch(index ->
                                        index.table() == table.declared().id()
                                                && index.unique()
                                                && logicalKey.containsAll(index.columns())));
    }

    @Override
    public Position now() {
        Position end =
                server.call(session -> Lsn.position(server.status(session).log(), Lsn.end(session), 0, ""));
        lastEnd = end.offset();
        return end;
    }

    @Override
    public Position glance() {
        LogStatus status = server.call(server::status);
        return Lsn.position(status.log(), status.flushed(), 0, "");
    }

    @Override
    public Optional<String> obstacleToStart(SourceTable table, Position checkpoint) {
        return staleDecoding.obstacle(((PostgresTable) table).present(), checkpoint);
    }

    @Override
    public Map<Generation, String> awaitVisible(Set<Generation> snapshots) {
        // A crash would let other commits take the place of unflushed log, and so come before the snapshot's start.
        server.call(Session.Action.asWork(session -> Lsn.awaitFlushed(session, lastEnd)));
        return writers.await(snapshots);
    }

    @Override
    public LogContinuity trace(Position from) {
        return slots.trace(from);
    }

    @Override
    public Optional<String> retentionRisk(Position checkpoint, Duration behind) {
        return server.call(session -> Slot.find(session, slots.nameAt(checkpoint)))
                .flatMap(Slot::risk);
    }

    @Override
    public Optional<String> diskRisk(Position checkpoint) {
        return server.call(session -> Slot.find(session, slots.nameAt(checkpoint)))
                .flatMap(slot -> slot.diskRisk(checkpoint));
    }

    /** A standby's log is its primary's, byte for byte. */
    @Override
    public boolean hasRepeatsAfter(Position position) {
        return false;
    }

    @Override
    public Position begin(String installation) {
        return slots.begin(installation);
    }

    @Override
    public Position locate(StartPoint place, Position checkpoint) {
        return slots.locate(place, checkpoint);
    }

    @Override
    public ChangeStream read(Position from, Map<TableId, List<String>> tables) {
        return new WalStream(server, catalog, slots.nameAt(from), from, tables.keySet());
    }

    @Override
    public void close() {
        server.close();
    }
}
