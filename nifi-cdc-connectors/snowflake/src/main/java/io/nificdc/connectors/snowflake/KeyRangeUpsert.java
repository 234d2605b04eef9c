package io.nificdc.connectors.snowflake;

import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.statement.KeyedSql;
import io.nificdc.connectors.sql.statement.MergeSql;
import io.nificdc.connectors.sql.warehouse.UpsertStrategy;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** Runs one MERGE with a constant range of keys, which lets Snowflake skip the micro-partitions outside that range. */
final class KeyRangeUpsert implements UpsertStrategy {
    /**
     * The ends of a range travel as text. Values of these types do not come back from it unchanged, or have no order.
     */
    private static final Set<ColumnType> UNBOUNDED = Set.of(ColumnType.DOUBLE, ColumnType.BOOLEAN, ColumnType.JSON);

    @Override
    public List<Column> rangeColumns(List<Column> key) {
        return key.stream().filter(column -> !UNBOUNDED.contains(column.type())).toList();
    }

    @Override
    public long upsert(Session session, KeyedSql sql, String changes, List<String> updated, Object[] range)
            throws SQLException {
        return session.execute(
                sql.merge(sql.newest(changes), updated, sql.inKeyRange(), "", "s." + MergeSql.IS_DELETE), range);
    }
}
