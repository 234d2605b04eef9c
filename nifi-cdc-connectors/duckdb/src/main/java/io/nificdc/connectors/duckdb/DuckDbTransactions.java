package io.nificdc.connectors.duckdb;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.warehouse.TransactionRules;
import java.sql.SQLException;

/** A DuckDB transaction reads one snapshot, includes its DDL, and keeps its changes in memory. */
final class DuckDbTransactions implements TransactionRules {
    @Override
    public void runDdl(Session session, Session.Action ddl) throws SQLException {
        session.transact(ddl);
    }

    @Override
    public <T> T runMerge(Session session, Session.Action ddl, Session.Work<T> transaction) throws SQLException {
        return session.inTransaction(unused -> {
            ddl.run(session);
            return transaction.run(session);
        });
    }

    @Override
    public boolean mayHaveRows(Session session, String query) throws SQLException {
        return session.queryLong("SELECT count(*) FROM (" + query + ")") > 0;
    }

    @Override
    public long uncommittedBytes(Session session) throws SQLException {
        return session.queryLong("SELECT sum(memory_usage_bytes + temporary_storage_bytes) FROM duckdb_memory()"
                + " WHERE tag IN ('IN_MEMORY_TABLE', 'OVERFLOW_STRINGS', 'TRANSACTION', 'ALLOCATOR')");
    }
}
