package io.nificdc.connectors.duckdb;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.model.TableId;
import io.nificdc.api.topic.TopicTable;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.mapping.ConnectorSchemas;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Joins the small and half-empty row groups of a file with large rows (see {@link LargeRowsMarker}). DuckDB's own
 * vacuum is turned off in such a file, because it counts rows and not bytes. The rows of the chosen groups are deleted
 * and inserted again, and the next checkpoint drops the empty groups.
 */
final class Compactor {
    private static final int SMALL_GROUPS_WORTH_JOINING = 8;

    /** Compaction blocks all other work, so the compactor rests this many times as long as it has worked. */
    private static final int REST_FACTOR = 10;

    private static final Duration LONGEST_TURN = Duration.ofMillis(100);

    /**
     * One row group of a table.
     *
     * @param rows counts deleted rows too
     * @param bytes an upper bound for the text and binary values of the live rows
     */
    private record RowGroup(long firstRowId, long rows, long liveRows, long bytes) {
        boolean isHalfEmpty() {
            return 2 * liveRows < rows;
        }
    }

    private final Deque<String> tablesLeft = new ArrayDeque<>();
    private long restsUntil = System.nanoTime();

    /** Compacts tables for a short time, unless the compactor is resting. No other session may be open. */
    void compactIfDue(Session session, long sliceBytes) throws SQLException {
        long began = System.nanoTime();
        if (began - restsUntil < 0) {
            return;
        }
        try {
            if (tablesLeft.isEmpty()) {
                tablesLeft.addAll(tables(session));
            }
            for (long until = System.nanoTime() + LONGEST_TURN.toNanos();
                    !tablesLeft.isEmpty() && System.nanoTime() - until < 0; ) {
                compactIfPossible(session, tablesLeft.remove(), sliceBytes);
            }
        } finally {
            restsUntil = System.nanoTime() + REST_FACTOR * (System.nanoTime() - began);
        }
    }

    /**
     * Lists the connector's own tables and those that it fills, except any whose column "rowid" hides DuckDB's rowid.
     */
    private static List<String> tables(Session session) throws SQLException {
        return session.query(
                "SELECT schema_name, table_name FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid)"
                        + " WHERE database_name = ? GROUP BY ALL HAVING NOT bool_or(lower(column_name) = 'rowid')"
                        + " AND bool_or(schema_name = ? OR column_name IN ('_SNOWFLAKE_DELETED', ?))",
                row -> new DuckDbDialect().table(new TableId(row.getString(1), row.getString(2))),
                DuckDbDialect.CATALOG,
                ConnectorSchemas.CONTROL,
                TopicTable.METADATA);
    }

    /**
     * A table may have been dropped since it was listed, or have a user's constraints. Its rows stay right either way.
     */
    private static void compactIfPossible(Session session, String table, long sliceBytes) {
        try {
            compact(session, table, sliceBytes);
        } catch (SQLException e) {
            ErrorLog.log(Compactor.class, "A table cannot be compacted", e);
            // If the file itself is at fault, the checkpoint that follows fails too and reports it.
        }
    }

    private static void compact(Session session, String table, long sliceBytes) throws SQLException {
        List<RowGroup> chosen = new ArrayList<>();
        long bytes = 0;
        long rows = 0;
        for (RowGroup group : rowGroups(session, table)) {
            boolean isSmall = group.bytes < sliceBytes / SMALL_GROUPS_WORTH_JOINING
                    && group.liveRows < CheckpointPolicy.ROW_GROUP_ROWS / SMALL_GROUPS_WORTH_JOINING;
            if ((isSmall || group.isHalfEmpty())
                    && bytes + group.bytes <= 2 * sliceBytes
                    && rows < 2L * CheckpointPolicy.ROW_GROUP_ROWS) {
                chosen.add(group);
                bytes += group.bytes;
                rows += group.liveRows;
            }
        }
        if (chosen.size() >= SMALL_GROUPS_WORTH_JOINING || chosen.stream().anyMatch(RowGroup::isHalfEmpty)) {
            session.transact(unused -> {
                for (RowGroup group : chosen) {
                    String range = table + " WHERE rowid BETWEEN " + group.firstRowId + " AND "
                            + (group.firstRowId + group.rows - 1);
                    session.execute("CREATE TEMPORARY TABLE moved AS SELECT * FROM " + range);
                    session.execute("DELETE FROM " + range);
                    session.execute("INSERT INTO " + table + " SELECT * FROM temp.main.moved");
                    session.execute("DROP TABLE temp.main.moved");
                }
            });
        }
    }

    /** Returns the row groups that have live rows, smallest first. */
    private static List<RowGroup> rowGroups(Session session, String table) throws SQLException {
        return session.query(
                """
                WITH stored AS (
                    SELECT row_group_id, sum("count") FILTER (column_path = '[0]') AS all_rows,
                        sum(coalesce(stats.total_string_length::BIGINT, "count" * stats.max_string_length::BIGINT, 0)) AS bytes
                    FROM pragma_storage_info(%s) WHERE segment_type <> 'VALIDITY' GROUP BY row_group_id),
                placed AS (SELECT *, (sum(all_rows) OVER (ORDER BY row_group_id) - all_rows)::BIGINT AS first_row FROM stored),
                live AS (SELECT rowid AS id FROM %s)
                SELECT first_row, all_rows, count(*), bytes * count(*) // all_rows
                FROM live ASOF JOIN placed ON id >= first_row GROUP BY first_row, all_rows, bytes ORDER BY 4, 3""".formatted(Quotes.text(table), table),
                row -> new RowGroup(row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4)));
    }
}
