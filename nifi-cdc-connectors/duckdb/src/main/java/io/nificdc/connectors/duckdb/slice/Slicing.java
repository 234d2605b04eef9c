package io.nificdc.connectors.duckdb.slice;


import java.sql.SQLException;

/**
 * For a warehouse that holds a fixed number of rows in memory at once, however large they are. Large values must then be
 * written in slices, each of which is committed and stored apart from the next.
 */
public interface Slicing {
    /** How many rows the warehouse holds at once, unless a slice ends sooner. */
    int ROWS_AT_ONCE = 2048;

    /** Stands for the schema of a session's temporary tables. No other schema can have this name. */
    String TEMPORARY_SCHEMA = "";

    /** The most bytes of large rows that one transaction may write to a table. */
    long bytes();

    /** Rows up to this size need no care, as {@link #ROWS_AT_ONCE} of them fit into a slice. */
    default long smallRowBytes() {
        return bytes() / ROWS_AT_ONCE;
    }

    /** Keeps what has been committed apart from what follows. This thread's session may have no open transaction. */
    void endSlice() throws SQLException;
}
