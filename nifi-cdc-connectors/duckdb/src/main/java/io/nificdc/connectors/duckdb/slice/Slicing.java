package io.nificdc.connectors.duckdb.slice;

import java.sql.SQLException;

/**
 * The limits for a DuckDB file with large rows. DuckDB holds a fixed number of rows in memory at once, however large
 * they are. Large values are therefore written in slices, each of which is committed and stored apart from the next.
 */
public interface Slicing {
    /** DuckDB holds this many rows in memory at once, unless a slice ends sooner. */
    int ROWS_AT_ONCE = 2048;

    /** Stands for the schema of a session's temporary tables. No other schema can have this name. */
    String TEMPORARY_SCHEMA = "";

    /** Returns the most bytes of large rows that one transaction may write to a table. */
    long bytes();

    /** Rows up to this size count as small, because {@link #ROWS_AT_ONCE} of them fit into a slice. */
    default long smallRowBytes() {
        return bytes() / ROWS_AT_ONCE;
    }

    /** Stores what has been committed apart from what follows. This thread's session must have no open transaction. */
    void endSlice() throws SQLException;
}
