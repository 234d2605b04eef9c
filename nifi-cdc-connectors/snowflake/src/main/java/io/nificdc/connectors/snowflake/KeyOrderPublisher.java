package io.nificdc.connectors.snowflake;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.statement.KeyedSql;
import io.nificdc.connectors.sql.warehouse.SnapshotPublisher;
import java.sql.SQLException;

/**
 * Writes a first snapshot in key order, so that {@link KeyRangeUpsert} finds a range of keys in few micro-partitions.
 */
final class KeyOrderPublisher implements SnapshotPublisher {
    @Override
    public void copyIntoEmptyTable(Session session, KeyedSql sql, String rows) throws SQLException {
        session.execute(sql.insertAll(rows) + " ORDER BY " + sql.table().keys());
    }
}
