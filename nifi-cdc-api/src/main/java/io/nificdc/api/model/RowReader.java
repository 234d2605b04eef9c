package io.nificdc.api.model;

import java.io.Closeable;
import java.io.IOException;
import java.math.BigDecimal;

/** Gives rows value by value. For each column in order, call {@link #nextIsNull} and then, if it is not, one read. */
public interface RowReader extends Closeable {
    boolean nextRow() throws IOException;

    boolean nextIsNull() throws IOException;

    boolean readBoolean() throws IOException;

    long readLong() throws IOException;

    double readDouble() throws IOException;

    BigDecimal readDecimal(int scale) throws IOException;

    byte[] readBytes() throws IOException;
}
