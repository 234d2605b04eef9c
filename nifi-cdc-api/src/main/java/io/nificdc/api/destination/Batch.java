package io.nificdc.api.destination;

import io.nificdc.api.model.RowReader;
import io.nificdc.api.model.TableSchema;
import java.io.IOException;

/** A group of rows for one table, which a destination stores with {@link Staging#append}. */
public interface Batch {
    /** The log reader and the scans send their rows on once they have collected this many bytes. */
    int TARGET_BYTES = 8 * 1024 * 1024;

    String id();

    TableSchema schema();

    /** Opens a reader at the first row. A batch can be read repeatedly, but by only one open reader at a time. */
    RowReader open() throws IOException;
}
