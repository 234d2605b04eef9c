package io.nificdc.connectors.postgresql;

import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.model.SuspectedDrift;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.ValueRange;
import io.nificdc.api.source.SourceCatalog;
import io.nificdc.api.source.SourceTable;
import io.nificdc.connectors.postgresql.catalog.CatalogTable;
import io.nificdc.connectors.postgresql.catalog.DeclaredTable;
import io.nificdc.connectors.postgresql.catalog.TableCatalog;
import io.nificdc.connectors.postgresql.catalog.UnsupportedTables;
import io.nificdc.connectors.postgresql.server.PostgresServer;
import io.nificdc.connectors.postgresql.snapshot.PostgresTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Lists and describes the tables of a PostgreSQL database for the engine. {@link TableCatalog} runs the queries. */
final class PostgresCatalog implements SourceCatalog {
    private final PostgresServer server;
    private final TableCatalog catalog;
    private final UnsupportedTables unsupported;
    private final ServerChecks checks;

    PostgresCatalog(PostgresServer server, TableCatalog catalog, UnsupportedTables unsupported, ServerChecks checks) {
        this.server = server;
        this.catalog = catalog;
        this.unsupported = unsupported;
        this.checks = checks;
    }

    @Override
    public List<TableId> tables() {
        return server.call(TableCatalog::tables);
    }

    @Override
    public SourceTable describe(TableId table) {
        return PostgresTable.describe(server, catalog, table);
    }

    @Override
    public String howToSelect() {
        return "Set Included Table Names, or an Included Table Regex that matches the whole of schema.table, such as public\\..*";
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
    public Map<TableId, String> refusals(Predicate<TableId> selected) {
        return server.call(session -> unsupported.find(session, selected));
    }

    @Override
    public List<CheckResult> advise(Set<TableId> tables) {
        return checks.advice(tables);
    }

    /**
     * Upgrades a table from format 1, whose releases recomputed generated values, and clamped dates and times to the
     * destination's range.
     */
    @Override
    public Optional<Upgrade> upgrade(Supplier<SourceTableSchema> stored, ValueRange range) {
        SourceTableSchema declaration = DeclaredTable.of(stored.get()).sourceSchema();
        boolean clamped = declaration.schema().columns().stream()
                .anyMatch(column -> range.greatest(column.type().kind()) != Long.MAX_VALUE);
        return Optional.of(new Upgrade(
                declaration,
                Optional.of(SuspectedDrift.missedChanges(
                                "an earlier release may have altered its generated values, dates or times"))
                        .filter(drift -> clamped || !declaration.unlogged().isEmpty())));
    }
}
