package io.nificdc.engine.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.JavaValues;
import io.nificdc.api.model.TableSchema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one row back from its encoder, in order to name the row in an error message. */
final class EncodedRow extends AvroRowReader {
    private static final int LONGEST_KEY_VALUE = 100;

    private EncodedRow() {}

    /** Returns the row's key as readable text, such as {@code id = 7}. */
    static String key(TableSchema schema, byte[] bytes, int from, int end) {
        EncodedRow row = new EncodedRow();
        row.readFrom(bytes, from, end - from);
        List<String> parts = new ArrayList<>();
        try {
            for (Column column : schema.columns()) {
                Object value = JavaValues.read(row, column.type());
                if (column.key()) {
                    String text = text(column, value);
                    parts.add(column.name() + " = " + text.substring(0, Math.min(text.length(), LONGEST_KEY_VALUE)));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return parts.isEmpty() ? "without a key" : String.join(", ", parts);
    }

    private static String text(Column column, @Nullable Object value) {
        if (!(value instanceof byte[] bytes)) {
            return String.valueOf(value);
        }
        return column.type().equals(ColumnType.BINARY)
                ? "0x" + HexFormat.of().formatHex(bytes)
                : new String(bytes, UTF_8);
    }

    @Override
    public boolean nextRow() {
        return false;
    }

    @Override
    public void close() {}
}
