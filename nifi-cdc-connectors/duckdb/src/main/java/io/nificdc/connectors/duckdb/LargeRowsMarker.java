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
 * Tracks whether a file holds large rows. DuckDB reads, commits and compresses 2,048 rows of a row group at once,
 * whatever their size. A file with large rows therefore needs small row groups: each checkpoint ends one, and DuckDB
 * is kept from joining them again.
 */
final class LargeRowsMarker {
    /** A slice is in memory several times over, in a merge and in the loads that run beside it. */
    private static final int SLICES_IN_MEMORY = 32;

    /** Threads are limited because each of them holds a row group in memory. */
    private static final int MAX_THREADS = 4;

    private static final String SCHEMA = ConnectorSchemas.CONTROL;
    private static final String TABLE = new DuckDbDialect().table(new TableId(SCHEMA, "LARGE_ROWS"));

    private final long sliceBytes;
    private final AtomicLong bytes = new AtomicLong();
    private long storedBytes;
    private boolean isConfigured;

    /** Reads the stored count of large bytes. The file must be attached already. */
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

    /** Keeps another process that writes to the file from joining its small row groups. */
    static void keepRowGroups(Connection engine) throws SQLException {
        if (stored(engine) > 0) {
            DuckDbAccess.execute(engine, "SET max_vacuum_tasks = 0");
        }
    }

    long sliceBytes() {
        return sliceBytes;
    }

    /** Counts a loaded row if it is large. Thread-safe. */
    void noteRow(long rowBytes) {
        if (rowBytes > sliceBytes / Slicing.ROWS_AT_ONCE) {
            bytes.addAndGet(rowBytes);
        }
    }

    /**
     * An earlier release did not count large rows, so running out of memory may be the first sign of them.
     * Thread-safe.
     */
    void noteOutOfMemory() {
        bytes.addAndGet(sliceBytes);
    }

    /** Returns whether more large rows have ever been loaded than one slice holds. Thread-safe. */
    boolean arePresent() {
        return bytes.get() >= sliceBytes;
    }

    void configure(Connection engine) throws SQLException {
        if (arePresent() && !isConfigured) {
            // Caching operators would gather the few rows of many row groups until they had 2,048.
            DuckDbAccess.execute(engine, "SET max_vacuum_tasks = 0; SET GLOBAL enable_caching_operators = false");
            DuckDbAccess.execute(engine, "SET threads = least(current_setting('threads'), " + MAX_THREADS + ")");
            isConfigured = true;
        }
    }

    boolean hasUnstoredCount() {
        return bytes.get() > storedBytes;
    }

    /** Writes the count to the file. Call this before a checkpoint. */
    void store(Connection engine) throws SQLException {
        configure(engine);
        long counted = bytes.get();
        DuckDbAccess.execute(engine, new DuckDbDialect().createSchema(SCHEMA));
        DuckDbAccess.execute(
                engine, "CREATE OR REPLACE TABLE " + TABLE + " AS SELECT " + counted + "::BIGINT AS BYTES");
        storedBytes = counted;
    }
}
