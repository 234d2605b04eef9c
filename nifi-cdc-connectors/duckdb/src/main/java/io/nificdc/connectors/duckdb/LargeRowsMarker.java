package io.nificdc.connectors.duckdb;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.duckdb.slice.Slicing;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.mapping.ConnectorSchemas;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Whether a file holds large rows. DuckDB reads, commits and compresses 2,048 rows of a row group at once, whatever their
 * size. So such a file must have small row groups: each checkpoint ends one, and DuckDB may not join them again.
 */
final class LargeRowsMarker {
    /** A slice is in memory several times over, in a merge and in the loads that run beside it. */
    private static final int SLICES_IN_MEMORY = 32;

    /** Each thread reads a row group of its own. */
    private static final int MOST_THREADS = 4;

    private static final String SCHEMA = ConnectorSchemas.CONTROL;
    private static final String TABLE = new DuckDbDialect().table(new TableId(SCHEMA, "LARGE_ROWS"));

    private final long sliceBytes;
    private final AtomicLong bytes = new AtomicLong();
    private long storedBytes;
    private boolean isConfigured;

    /** Reads what the file says, once it is attached. */
    LargeRowsMarker(Connection engine, long memoryLimitBytes) throws SQLException {
        sliceBytes = memoryLimitBytes / SLICES_IN_MEMORY;
        storedBytes = stored(engine);
        bytes.set(storedBytes);
        configure(engine);
    }

    private static long stored(Connection engine) throws SQLException {
        Session session = new Session(engine);
        try {
            session.queryLong("SELECT count(*) FROM pragma_table_info(" + Quotes.text(TABLE) + ")");
        } catch (SQLException e) {
            if (DuckDbWarehouse.isMissing(e)) {
                return 0;
            }
            throw e;
        }
        return session.queryLong("SELECT max(BYTES) FROM " + TABLE);
    }

    /** For another process that may write to the file. */
    static void keepRowGroups(Connection engine) throws SQLException {
        if (stored(engine) > 0) {
            DuckDbAccess.execute(engine, "SET max_vacuum_tasks = 0");
        }
    }

    long sliceBytes() {
        return sliceBytes;
    }

    /** Thread-safe. */
    void noteRow(long rowBytes) {
        if (rowBytes > sliceBytes / Slicing.ROWS_AT_ONCE) {
            bytes.addAndGet(rowBytes);
        }
    }

    /** An earlier version counted nothing, so running out of memory may be the first sign. Thread-safe. */
    void noteOutOfMemory() {
        bytes.addAndGet(sliceBytes);
    }

    /** Whether more of them have ever been loaded than one slice holds. Thread-safe. */
    boolean arePresent() {
        return bytes.get() >= sliceBytes;
    }

    void configure(Connection engine) throws SQLException {
        if (arePresent() && !isConfigured) {
            // Operators would gather the few rows of many row groups until they had 2,048.
            DuckDbAccess.execute(engine, "SET max_vacuum_tasks = 0; SET GLOBAL enable_caching_operators = false");
            DuckDbAccess.execute(engine, "SET threads = least(current_setting('threads'), " + MOST_THREADS + ")");
            isConfigured = true;
        }
    }

    boolean hasNews() {
        return bytes.get() > storedBytes;
    }

    /** To be called before a checkpoint. */
    void store(Connection engine) throws SQLException {
        configure(engine);
        long counted = bytes.get();
        DuckDbAccess.execute(engine, new DuckDbDialect().createSchema(SCHEMA));
        DuckDbAccess.execute(
                engine, "CREATE OR REPLACE TABLE " + TABLE + " AS SELECT " + counted + "::BIGINT AS BYTES");
        storedBytes = counted;
    }
}
