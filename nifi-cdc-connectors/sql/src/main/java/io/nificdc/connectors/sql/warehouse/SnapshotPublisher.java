package io.nificdc.connectors.sql.warehouse;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.statement.KeyedSql;
import io.nificdc.connectors.sql.statement.MergeSql;
import java.sql.SQLException;
import java.util.Optional;

/** Publishes the first snapshot of a table, in the way that is fastest in one warehouse. */
public interface SnapshotPublisher {
    /**
     * Returns the work that makes the load table itself the destination table, or nothing if its rows are to be
     * copied. The merge calls this before its transaction, for a table that does not exist yet. It runs the work
     * inside the transaction, after it has created the empty table.
     */
    default Optional<Session.Action> planRename(Session session, MergeSql sql, long rows) throws SQLException {
        return Optional.empty();
    }

    /** Inserts the rows of a subquery, which has each key once, into an empty table. */
    default void copyIntoEmptyTable(Session session, KeyedSql sql, String rows) throws SQLException {
        session.execute(sql.insertAll(rows));
    }
}
