package io.nificdc.api.model;

import java.io.Closeable;
import java.io.IOException;
import java.math.BigDecimal;

/**
 * Reads rows value by value. After {@link #nextRow}, call {@link #nextIsNull} for each column in order, and unless the
 * value is NULL, call the one read method that fits the column's {@link ColumnType.Kind}.
 */
public interface RowReader extends Closeable {
    boolean nextRow() throws IOException;

    boolean nextIsNull() throws IOException;

    boolean readBoolean() throws IOException;

    long readLong() throws IOException;

    double readDouble() throws IOException;

    BigDecimal readDecimal(int scale) throws IOException;

    byte[] readBytes() throws IOException;
}
