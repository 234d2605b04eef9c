package io.nificdc.connectors.mysql.value;

import io.nificdc.api.model.RowWriter;
import io.nificdc.api.support.Utf8Buffer;

/** Prints a VECTOR, which is little-endian floats, as a JSON array. Each number is widened exactly, as a FLOAT is. */
public final class VectorText {
    private static final int NUMBER_WIDTH = 34;

    private VectorText() {}

    public static void write(ByteCursor stored, Utf8Buffer scratch, RowWriter row) {
        scratch.append('[');
        for (String separator = ""; stored.remaining() > 0; separator = ", ") {
            float number = Float.intBitsToFloat((int) stored.unsigned(Float.BYTES));
            boolean finite = Float.isFinite(number);
            if (!finite && !row.wantsText()) {
                scratch.clear();
                row.writeOutOfRange();
                return;
            }
            scratch.append(separator).append(finite ? Doubles.format(number, NUMBER_WIDTH) : Float.toString(number));
        }
        scratch.append(']').moveTo(row);
    }
}
