package io.nificdc.connectors.mysql.binlog;

import io.nificdc.connectors.mysql.value.Bytes;
import io.nificdc.connectors.mysql.value.Utf8Buffer;
import io.nificdc.core.model.RowWriter;
import io.nificdc.core.model.TableSchema;
import io.nificdc.core.source.ChangeSink;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Turns the row images of one table into changes. Rows that it cannot use are an {@link IllegalArgumentException}. */
final class RowDecoder {
    private static final int NULL = -1;

    private final TableSchema schema;
    private final Cell[] cells;
    private final int[] keyColumns;
    private final Image first;
    private final Image second;

    RowDecoder(TableSchema schema, List<Cell> cells) {
        this.schema = schema;
        this.cells = cells.toArray(Cell[]::new);
        this.keyColumns = IntStream.range(0, cells.size())
                .filter(column -> schema.columns().get(column).key())
                .toArray();
        this.first = new Image();
        this.second = new Image();
    }

    TableSchema schema() {
        return schema;
    }

    /** Takes the event's body after the table id. */
    void decode(int type, Bytes body, Utf8Buffer scratch, ChangeSink.Changes changes) {
        if (type == Event.PARTIAL_UPDATE_ROWS) {
            throw new IllegalArgumentException(
                    "they hold partial JSON updates, so binlog_row_value_options was not empty");
        }
        boolean update = type == Event.UPDATE_ROWS || type == Event.UPDATE_ROWS_V1;
        boolean delete = type == Event.DELETE_ROWS || type == Event.DELETE_ROWS_V1;
        body.skip(2);
        if (type >= Event.WRITE_ROWS) {
            body.skip(body.unsigned(2) - 2);
        }
        if (body.packed() != cells.length || !hasEveryColumn(body) || (update && !hasEveryColumn(body))) {
            throw new IllegalArgumentException("they lack some columns, so binlog_row_image was not FULL");
        }
        byte[] bytes = body.array();
        while (body.remaining() > 0) {
            first.locate(body);
            if (update) {
                second.locate(body);
                if (!first.hasSameKey(second, bytes)) {
                    first.write(bytes, scratch, changes.delete());
                }
                second.write(bytes, scratch, changes.upsert());
            } else {
                first.write(bytes, scratch, delete ? changes.delete() : changes.upsert());
            }
        }
    }

    private boolean hasEveryColumn(Bytes body) {
        int bitmap = skipBitmap(body);
        for (int column = 0; column < cells.length; column++) {
            if (!isSet(body.array(), bitmap, column)) {
                return false;
            }
        }
        return true;
    }

    private int skipBitmap(Bytes body) {
        return body.skip((cells.length + 7) / 8);
    }

    private static boolean isSet(byte[] bytes, int bitmap, int column) {
        return (bytes[bitmap + (column >> 3)] & (1 << (column & 7))) != 0;
    }

    /** Where the values of one row lie. Most before-images are only located, never decoded. */
    private final class Image {
        private final int[] starts = new int[cells.length];
        private final int[] sizes = new int[cells.length];

        void locate(Bytes body) {
            int nulls = skipBitmap(body);
            for (int column = 0; column < cells.length; column++) {
                if (isSet(body.array(), nulls, column)) {
                    sizes[column] = NULL;
                } else {
                    Cell cell = cells[column];
                    long size = cell.lengthBytes() == 0 ? cell.fixedSize() : body.unsigned(cell.lengthBytes());
                    starts[column] = body.skip(size);
                    sizes[column] = (int) size;
                }
            }
        }

        boolean hasSameKey(Image other, byte[] bytes) {
            for (int column : keyColumns) {
                if (!Arrays.equals(
                        bytes,
                        starts[column],
                        starts[column] + sizes[column],
                        bytes,
                        other.starts[column],
                        other.starts[column] + other.sizes[column])) {
                    return false;
                }
            }
            return true;
        }

        void write(byte[] bytes, Utf8Buffer scratch, RowWriter row) {
            for (int column = 0; column < cells.length; column++) {
                if (sizes[column] == NULL) {
                    row.writeNull();
                } else {
                    cells[column].decoder().write(bytes, starts[column], sizes[column], scratch, row);
                }
            }
        }
    }
}
