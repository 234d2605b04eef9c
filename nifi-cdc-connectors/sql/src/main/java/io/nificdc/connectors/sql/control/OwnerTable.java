package io.nificdc.connectors.sql.control;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.codec.ModelCodecs;
import io.nificdc.api.destination.ReplicatedTables;
import io.nificdc.api.model.ColumnSelection;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.statement.SqlLists;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The control table that says which source table each destination table belongs to, and which columns it was given.
 */
public final class OwnerTable {
    private static final String IS_TARGET = " WHERE TARGET_SCHEMA = ? AND TARGET_TABLE = ?";
    private static final List<String> COLUMNS = List.of(
            "TARGET_SCHEMA",
            "TARGET_TABLE",
            "SOURCE_SCHEMA",
            "SOURCE_TABLE",
            "DEFINITION",
            "GENERATION",
            "COLUMN_CHOICE");

    /**
     * The source table that a destination table belongs to.
     *
     * @param published the columns that the table was last given, or {@link TableMapping#NEVER_PUBLISHED}
     * @param generation the number of the generation that gave it those columns
     */
    public record Owner(TableId source, TableSchema published, int generation) {}

    /** A row to write: the mapping's destination table belongs to its source, with the columns of {@link Owner}. */
    public record Ownership(TableMapping mapping, TableSchema published, int generation) {
        public static Ownership of(TableMapping mapping, TableSchema published) {
            return new Ownership(mapping, published, mapping.generation().number());
        }
    }

    private final Session session;
    private final Dialect dialect;
    private final String owners;

    OwnerTable(Session session, Dialect dialect, String owners) {
        this.session = session;
        this.dialect = dialect;
        this.owners = owners;
    }

    public Optional<Owner> owner(TableId target) throws SQLException {
        return Optional.ofNullable(owners(List.of(target)).get(target));
    }

    /** Returns the owners of those destination tables that have one. */
    public Map<TableId, Owner> owners(List<TableId> targets) throws SQLException {
        Map<TableId, Owner> byStoredName = new HashMap<>();
        for (List<TableId> some : SqlLists.shortRowsPerStatement(
                targets.stream().map(dialect::fold).toList())) {
            session.query(
                    "SELECT TARGET_SCHEMA, TARGET_TABLE, SOURCE_SCHEMA, SOURCE_TABLE, DEFINITION, GENERATION FROM "
                            + owners + " WHERE (TARGET_SCHEMA, TARGET_TABLE) IN (" + SqlLists.repeat("(?, ?)", some)
                            + ")",
                    row -> byStoredName.put(
                            ControlValues.name(row, 1),
                            new Owner(
                                    ControlValues.name(row, 3),
                                    ControlValues.fromJson(row.getString(5), ModelCodecs.TABLE_SCHEMA),
                                    row.getInt(6))),
                    SqlLists.parameters(some, target -> new Object[] {target.schema(), target.name()}));
        }
        Map<TableId, Owner> found = new HashMap<>();
        targets.forEach(target -> found.compute(target, (same, none) -> byStoredName.get(dialect.fold(target))));
        return found;
    }

    /** See {@link ReplicatedTables#ownedTables}. */
    public Map<TableId, Integer> ownedTables() throws SQLException {
        Map<TableId, Integer> tables = new TreeMap<>();
        session.query(
                "SELECT SOURCE_SCHEMA, SOURCE_TABLE, GENERATION FROM " + owners,
                row -> tables.merge(ControlValues.name(row, 1), row.getInt(3), Math::max));
        return tables;
    }

    /** Returns the column selection that was last applied to each source table's newest copy. */
    Map<TableId, ColumnSelection> columnSelections() throws SQLException {
        Map<TableId, ColumnSelection> columnSelections = new TreeMap<>();
        session.query(
                        "SELECT SOURCE_SCHEMA, SOURCE_TABLE, COLUMN_CHOICE FROM " + owners + " ORDER BY GENERATION",
                        row -> Map.entry(
                                ControlValues.name(row, 1),
                                ControlValues.fromJson(row.getString(3), ModelCodecs.COLUMN_SELECTION)))
                .forEach(table -> columnSelections.put(table.getKey(), table.getValue()));
        return columnSelections;
    }

    /**
     * Returns the copies that a source table has been published to, newest first, each with the columns that it was
     * last given.
     */
    public Map<TableId, TableSchema> targets(TableId source) throws SQLException {
        Map<TableId, TableSchema> targets = new LinkedHashMap<>();
        session.query(
                        "SELECT TARGET_SCHEMA, TARGET_TABLE, DEFINITION FROM " + owners + ControlTables.IS_SOURCE
                                + " ORDER BY GENERATION DESC",
                        row -> Map.entry(
                                ControlValues.name(row, 1),
                                ControlValues.fromJson(row.getString(3), ModelCodecs.TABLE_SCHEMA)),
                        source.schema(),
                        source.name())
                .forEach(target -> targets.put(target.getKey(), target.getValue()));
        targets.values().removeIf(TableMapping.NEVER_PUBLISHED::equals);
        return targets;
    }

    /** Records that each table has been given these columns. A crash leaves each row either old or new, never missing. */
    public void setColumns(List<Ownership> tables) throws SQLException {
        write(tables, "");
    }

    /** Reserves each table for its source. A row that names that source already stays, as a merge may just have written it. */
    public void reserve(List<Ownership> tables) throws SQLException {
        write(tables, " AND (t.SOURCE_SCHEMA <> s.SOURCE_SCHEMA OR t.SOURCE_TABLE <> s.SOURCE_TABLE)");
    }

    private void write(List<Ownership> tables, String updateCondition) throws SQLException {
        String row = COLUMNS.stream()
                .map(name -> "CAST(? AS " + dialect.type(name.equals("GENERATION") ? ColumnType.LONG : ColumnType.TEXT)
                        + ") AS " + name)
                .collect(joining(", ", "SELECT ", ""));
        for (List<Ownership> some : SqlLists.perStatement(tables)) {
            session.execute(
                    "MERGE INTO " + owners + " AS t USING ("
                            + String.join(" UNION ALL ", Collections.nCopies(some.size(), row))
                            + ") AS s ON t.TARGET_SCHEMA = s.TARGET_SCHEMA AND t.TARGET_TABLE = s.TARGET_TABLE WHEN MATCHED"
                            + updateCondition + " THEN UPDATE SET "
                            + COLUMNS.stream()
                                    .skip(2)
                                    .map(name -> name + " = s." + name)
                                    .collect(joining(", "))
                            + " WHEN NOT MATCHED THEN INSERT (" + String.join(", ", COLUMNS) + ") VALUES (s."
                            + String.join(", s.", COLUMNS) + ")",
                    SqlLists.parameters(some, this::values));
        }
    }

    private Object[] values(Ownership table) {
        TableId target = dialect.fold(table.mapping.target());
        TableId source = table.mapping.source();
        return new Object[] {
            target.schema(),
            target.name(),
            source.schema(),
            source.name(),
            ModelCodecs.TABLE_SCHEMA.toJson(table.published),
            table.generation,
            ModelCodecs.COLUMN_SELECTION.toJson(table.mapping.spec().columnSelection())
        };
    }

    /** Records an alteration by compare-and-set, and returns false if another node has recorded it or a later one. */
    public boolean recordAlteration(TableMapping mapping) throws SQLException {
        return session.execute(
                        "UPDATE " + owners + " SET DEFINITION = ?, GENERATION = ?, COLUMN_CHOICE = ?" + IS_TARGET
                                + " AND GENERATION < ?",
                        ModelCodecs.TABLE_SCHEMA.toJson(mapping.schema()),
                        mapping.generation().number(),
                        ModelCodecs.COLUMN_SELECTION.toJson(mapping.spec().columnSelection()),
                        dialect.fold(mapping.target().schema()),
                        dialect.fold(mapping.target().name()),
                        mapping.generation().number())
                > 0;
    }
}
