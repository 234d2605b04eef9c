package io.nificdc.connectors.snowflake;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.warehouse.TransactionRules;
import java.sql.SQLException;

/** Snowflake commits the open transaction at any DDL, and each statement sees what others have committed before it. */
final class SnowflakeTransactions implements TransactionRules {
    @Override
    public void resumeAfterDdl(Session session) throws SQLException {
        session.execute("COMMIT");
        session.execute("BEGIN");
    }

    /** Another session may commit such rows at any moment, so running the query would prove nothing. */
    @Override
    public boolean mayHaveRows(Session session, String query) {
        return true;
    }

    @Override
    public long uncommittedBytes(Session session) {
        return 0;
    }
}
