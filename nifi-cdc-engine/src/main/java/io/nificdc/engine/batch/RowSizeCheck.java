package io.nificdc.engine.batch;

import io.nificdc.api.destination.StagingTable;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.model.ValueLimit;
import java.util.Locale;

/** Checks each value against the {@link ValueLimit}, and each row against the maximum size of a row. */
final class RowSizeCheck {
    /** The most bytes that a value takes which is neither text nor binary. */
    private static final int FIXED_VALUE_BYTES = 16;

    /** The room that is reserved for the key, since a key value cannot be replaced with NULL. */
    private static final int KEY_BYTES = 16 * 1024;

    private final ValueLimit limit;
    private final long roomPerRow;
    private long room;

    RowSizeCheck(StagingTable table, ValueLimit limit) {
        this.limit = limit;
        // A journal adds as many columns as a destination table does. Counting them for snapshots too gives a row
        // exactly the same room in the snapshot and in the log.
        int columns = (table.schema().column(TableSchema.OFFSET).isPresent()
                        ? table.schema()
                        : table.schema().journal())
                .columns()
                .size();
        this.roomPerRow = ValueLimit.MAX_ROW_BYTES - KEY_BYTES - (long) columns * FIXED_VALUE_BYTES;
    }

    void beginRow() {
        room = roomPerRow;
    }

    /** Takes the room for a value, or returns false if the value is oversized. */
    boolean admit(Column column, int size) {
        long needed = column.key() ? 0 : size;
        if (size > limit.bytesFor(column.type()) || needed > room) {
            return false;
        }
        room -= needed;
        return true;
    }

    boolean failsTable(Column column) {
        return column.key() || limit.strategy() == ValueLimit.Strategy.FAIL_TABLE;
    }

    /** Returns a message that says why a value is oversized, and what to do. */
    String explain(Column column, long size) {
        String value = String.format(Locale.ROOT, "column %s has a value of %,d bytes", column.name(), size);
        String orSetNull = column.key() ? "" : ", or set Oversized Value Strategy to Set Null";
        if (column.type().equals(ColumnType.BINARY) && size > ValueLimit.MAX_BINARY_BYTES) {
            return value + ", and a binary value may have 64 MB. Shorten it" + orSetNull;
        }
        if (size > room) {
            return value + ", and a whole row may have 128 MB. Shorten it" + orSetNull;
        }
        return value
                + String.format(Locale.ROOT, ", and Oversized Value Limit is %,d. Raise that", limit.bytes())
                + orSetNull;
    }
}
