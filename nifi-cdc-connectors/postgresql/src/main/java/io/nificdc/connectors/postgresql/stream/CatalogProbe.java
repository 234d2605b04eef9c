package io.nificdc.connectors.postgresql.stream;

import io.nificdc.connectors.postgresql.catalog.CatalogTable;
import io.nificdc.connectors.postgresql.server.Lsn;
import io.nificdc.connectors.postgresql.server.PostgresServer;
import java.sql.SQLException;
import java.util.List;

/** Runs the further queries that are needed once a poll of the catalog has found that a table has changed. */
final class CatalogProbe {
    private final PostgresServer server;
    private long logEnd;

    CatalogProbe(PostgresServer server) {
        this.server = server;
    }

    long logEnd() {
        logEnd = logEnd == 0 ? server.call(Lsn::end) : logEnd;
        return logEnd;
    }

    boolean exists(long relation) {
        return server.call(session -> session.queryLong("SELECT count(*) FROM pg_class WHERE oid = ?::oid", relation))
                > 0;
    }

    boolean hasRows(long partition) {
        return mayFindAny("SELECT coalesce(pg_relation_size(?::oid), 1)", partition);
    }

    /** Returns whether one of these transactions has written any of a table's first rows. */
    boolean hasRowsOf(CatalogTable table, List<Long> transactions) {
        return !transactions.isEmpty()
                && mayFindAny(
                        "SELECT count(*) FROM (SELECT xmin FROM " + table.inFromClause()
                                + " LIMIT 1000) AS first WHERE xmin::text = ANY (?::text[])",
                        transactions.stream().map(String::valueOf).toArray(String[]::new));
    }

    /** Answers true for a table that is locked or has been dropped, so that it does not delay the other tables. */
    private boolean mayFindAny(String sql, Object parameter) {
        return server.call(session -> {
            try {
                return session.queryLong(sql, parameter) > 0;
            } catch (SQLException e) {
                if (!PostgresServer.LOCK_TIMEOUT.equals(e.getSQLState())) {
                    PostgresServer.rethrowIfTransient(e);
                }
                return true;
            }
        });
    }
}
