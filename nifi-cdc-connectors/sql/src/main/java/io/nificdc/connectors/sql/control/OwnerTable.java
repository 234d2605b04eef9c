package io.nificdc.connectors.sql.control;

import io.nificdc.api.codec.ModelCodecs;
import io.nificdc.api.destination.ReplicatedTables;
import io.nificdc.api.model.ColumnSelection;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.mapping.TableMapping;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The control table that says which source table each destination table belongs to, and which columns it was given.
 */
public final class OwnerTable {
    private static final String IS_TARGET = " WHERE TARGET_SCHEMA = ? AND TARGET_TABLE = ?";

    /**
     * The source table that a destination table belongs to.
     *
     * @param published the columns that the table was last given, or {@link TableMapping#NEVER_PUBLISHED}
     * @param generation the number of the generation that gave it those columns
     */
    public record Owner(TableId source, TableSchema published, int generation) {}

    private final Session session;
    private final Dialect dialect;
    private final String owners;

    OwnerTable(Session session, Dialect dialect, String owners) {
        this.session = session;
        this.dialect = dialect;
        this.owners = owners;
    }

    public Optional<Owner> owner(TableId target) throws SQLException {
        return session.queryFirst(
                "SELECT SOURCE_SCHEMA, SOURCE_TABLE, DEFINITION, GENERATION FROM " + owners + IS_TARGET,
                row -> new Owner(
                        ControlValues.name(row, 1),
                        ControlValues.fromJson(row.getString(3), ModelCodecs.TABLE_SCHEMA),
                        row.getInt(4)),
                dialect.fold(target.schema()),
                dialect.fold(target.name()));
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

    public void setOwner(TableMapping mapping, Owner owner) throws SQLException {
        TableId target = mapping.target();
        String schema = dialect.fold(target.schema());
        String table = dialect.fold(target.name());
        session.execute("DELETE FROM " + owners + IS_TARGET, schema, table);
        session.execute(
                "INSERT INTO " + owners + " VALUES (?, ?, ?, ?, ?, ?, ?)",
                schema,
                table,
                owner.source.schema(),
                owner.source.name(),
                ModelCodecs.TABLE_SCHEMA.toJson(owner.published),
                owner.generation,
                ModelCodecs.COLUMN_SELECTION.toJson(mapping.spec().columnSelection()));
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
