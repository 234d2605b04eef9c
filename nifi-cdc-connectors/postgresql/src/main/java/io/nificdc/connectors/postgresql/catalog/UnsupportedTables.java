package io.nificdc.connectors.postgresql.catalog;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.postgresql.server.PostgresServer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Finds the selected tables whose rows are stored where the connector does not read: in other tables, on other
 * servers, or outside the publication.
 */
public final class UnsupportedTables {
    private static final String NAME =
            "SELECT n.nspname, c.relname FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace";

    /** Selects each inheriting table with its parent, and each partition with its root table. */
    private static final String PARTS = """
    SELECT n.nspname, c.relname, pn.nspname, p.relname, c.relispartition
    FROM pg_inherits JOIN pg_class AS c ON c.oid = inhrelid JOIN pg_namespace AS n ON n.oid = c.relnamespace
      JOIN pg_class AS p ON p.oid = coalesce(pg_partition_root(c.oid), inhparent) JOIN pg_namespace AS pn ON pn.oid = p.relnamespace
    WHERE c.relkind IN ('r', 'p', 'f') AND c.relpersistence <> 't' ORDER BY 1, 2""";

    private static final String UNPUBLISHED = NAME + " " + """
     WHERE c.oid IN (SELECT coalesce(pg_partition_root(oid), oid) FROM pg_class WHERE relkind = 'r')
      AND c.oid NOT IN (SELECT coalesce(pg_partition_root(l.oid), l.oid) FROM pg_publication_tables
        JOIN pg_namespace AS s ON s.nspname = schemaname JOIN pg_class AS l ON l.relnamespace = s.oid AND l.relname = tablename WHERE pubname = ?::text)""";

    /** XX000 is included because the server reports a table that is dropped during the query as an internal error. */
    private static final Set<String> LOCKED_OR_DROPPED = Set.of(PostgresServer.LOCK_TIMEOUT, "42P01", "XX000");

    private record Part(TableId table, TableId whole, boolean partition) {}

    private final String publication;
    private String checkedVersion = "";
    private List<TableId> unpublished = List.of();

    public UnsupportedTables(String publication) {
        this.publication = publication;
    }

    /**
     * Returns the reason for each refused table, as {@link io.nificdc.api.source.SourceCatalog#refusals} describes.
     */
    public synchronized Map<TableId, String> find(Session session, Predicate<TableId> selected) throws SQLException {
        Map<TableId, String> refusals = new HashMap<>();
        for (TableId table : ofExtension(
                session,
                "_timescaledb_catalog",
                "hypertable",
                "SELECT schema_name, table_name FROM _timescaledb_catalog.hypertable")) {
            refusals.put(
                    table,
                    "it is a TimescaleDB hypertable, whose rows lie in chunks that the log names as tables of their own, or compressed. To go on, "
                            + TableCatalog.LEAVE_OUT);
        }
        for (TableId table : ofExtension(
                session,
                "pg_catalog",
                "pg_dist_partition",
                NAME + " JOIN pg_catalog.pg_dist_partition ON logicalrelid = c.oid")) {
            refusals.put(
                    table,
                    "Citus keeps its rows in shards, whose changes this server's log does not have under its name. Undistribute it, or "
                            + TableCatalog.LEAVE_OUT);
        }
        for (Part part : session.query(PARTS, row -> new Part(name(row, 1), name(row, 3), row.getBoolean(5)))) {
            if (part.partition && !selected.test(part.whole)) {
                refusals.put(
                        part.table,
                        "it is a partition of " + part.whole + ". Select that instead, or " + TableCatalog.LEAVE_OUT);
            } else if (!part.partition && !selected.test(part.table)) {
                refusals.putIfAbsent(
                        part.whole,
                        "a query of it also returns the rows of " + part.table
                                + ", which inherits from it and is not selected. Select each of its children too, and they are copied as tables of their own");
            }
        }
        for (TableId table : unpublished(session, selected)) {
            refusals.putIfAbsent(
                    table,
                    "it is not in the publication, as pg_publication_tables shows. Add it there, or "
                            + TableCatalog.LEAVE_OUT);
        }
        refusals.keySet().removeIf(selected.negate());
        return refusals;
    }

    private static List<TableId> ofExtension(Session session, String schema, String catalog, String query)
            throws SQLException {
        boolean installed = session.queryLong(
                        "SELECT count(*) FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = relnamespace WHERE nspname = ?::name AND relname = ?::name"
                                + " AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')",
                        schema,
                        catalog)
                > 0;
        return installed ? session.query(query, row -> name(row, 1)) : List.of();
    }

    /**
     * Returns the tables that pg_publication_tables lacks, since that view knows of exceptions that
     * {@link Publication} does not. The view opens every published table, so it is queried only after DDL, and is not
     * waited for while one of those tables is locked.
     */
    private List<TableId> unpublished(Session session, Predicate<TableId> selected) throws SQLException {
        List<String> names = TableCatalog.tables(session).stream()
                .filter(selected)
                .map(TableId::name)
                .toList();
        String version = TableCatalog.pollVersion(session, names).version();
        if (!version.equals(checkedVersion)) {
            try {
                unpublished = session.inTransaction(open -> {
                    open.execute("SET LOCAL lock_timeout = '100ms'");
                    return open.queryLong("SELECT count(*) FROM pg_publication WHERE pubname = ?::text", publication)
                                    == 0
                            ? List.of()
                            : open.query(UNPUBLISHED, row -> name(row, 1), publication);
                });
                checkedVersion = version;
            } catch (SQLException e) {
                if (!LOCKED_OR_DROPPED.contains(String.valueOf(e.getSQLState()))) {
                    throw e;
                }
                return List.of();
            }
        }
        return unpublished;
    }

    private static TableId name(ResultSet row, int column) throws SQLException {
        return new TableId(row.getString(column), row.getString(column + 1));
    }
}
