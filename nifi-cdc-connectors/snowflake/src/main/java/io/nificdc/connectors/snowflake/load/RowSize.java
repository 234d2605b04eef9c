package io.nificdc.connectors.snowflake.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.JavaValues;
import io.nificdc.api.model.RowReader;
import java.io.IOException;
import java.util.List;

/**
 * The size of a batch's largest row, in each of three measures.
 *
 * @param bytes the sum of its text and binary values
 * @param binaryBytes the largest single binary value
 * @param jsonBytes an upper bound for the row as a line of JSON
 */
public record RowSize(long bytes, long binaryBytes, long jsonBytes) {
    /** The length of the longest number or time in JSON, with its quotes and punctuation. */
    private static final int FIELD_BYTES = 48;

    private static final int LONGEST_ESCAPE = 6;

    /** Reads the whole batch, so that a corrupt batch is found before any of it is sent. */
    static RowSize largestOf(Batch batch) throws IOException {
        List<Column> columns = batch.schema().columns();
        long fields = columns.stream()
                .mapToLong(column -> FIELD_BYTES + escaped(column.name().getBytes(UTF_8)))
                .sum();
        long mostBytes = 0;
        long mostBinary = 0;
        long mostJson = 0;
        try (RowReader rows = batch.open()) {
            while (rows.nextRow()) {
                long bytes = 0;
                long json = fields;
                for (Column column : columns) {
                    byte[] value = JavaValues.readOnlyBytes(rows, column.type());
                    if (value != null) {
                        boolean binary = column.type().equals(ColumnType.BINARY);
                        bytes += value.length;
                        json += binary ? value.length * 4L / 3 : escaped(value);
                        mostBinary = Math.max(mostBinary, binary ? value.length : 0);
                    }
                }
                mostBytes = Math.max(mostBytes, bytes);
                mostJson = Math.max(mostJson, json);
            }
        }
        return new RowSize(mostBytes, mostBinary, mostJson);
    }

    /** Counts a character beyond 16 bits as the two escapes that it may become. */
    private static long escaped(byte[] utf8) {
        long size = 0;
        for (byte part : utf8) {
            int unsigned = part & 0xFF;
            size += unsigned >= 0xF0
                    ? 2 * LONGEST_ESCAPE
                    : unsigned < ' ' ? LONGEST_ESCAPE : part == '"' || part == '\\' ? 2 : 1;
        }
        return size;
    }
}
