package io.nificdc.api.destination;

import io.nificdc.api.model.RowReader;
import io.nificdc.api.model.TableSchema;
import java.io.IOException;

/** Rows for one table. */
public interface Batch {
    /** A reader sends its rows once they pass this many bytes. */
    int TARGET_BYTES = 8 * 1024 * 1024;

    String id();

    TableSchema schema();

    /** Reads the rows from the first. One reader must be closed before the next is opened. */
    RowReader open() throws IOException;
}
