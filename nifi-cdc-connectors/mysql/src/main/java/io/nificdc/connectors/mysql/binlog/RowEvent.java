package io.nificdc.connectors.mysql.binlog;

import io.nificdc.api.health.Counter;
import org.jspecify.annotations.Nullable;

/** The kinds of events that hold rows. */
record RowEvent(Operation operation, boolean hasExtraData, boolean compressed) {
    enum Operation {
        INSERT,
        UPDATE,
        DELETE,
        PARTIAL_UPDATE
    }

    /** Returns the kind for an event type, or null if events of that type hold no rows. */
    static @Nullable RowEvent of(int type) {
        return switch (type) {
            case 23, 24, 25 -> new RowEvent(operation(type - 23), false, false);
            case 30, 31, 32 -> new RowEvent(operation(type - 30), true, false);
            case 39 -> new RowEvent(Operation.PARTIAL_UPDATE, true, false);
            // MariaDB writes these types under log_bin_compress.
            case 166, 167, 168 -> new RowEvent(operation(type - 166), false, true);
            default -> null;
        };
    }

    private static Operation operation(int number) {
        return number == 0 ? Operation.INSERT : number == 1 ? Operation.UPDATE : Operation.DELETE;
    }

    Counter counter() {
        return switch (operation) {
            case INSERT -> Counter.INSERTS;
            case UPDATE, PARTIAL_UPDATE -> Counter.UPDATES;
            case DELETE -> Counter.DELETES;
        };
    }

    boolean hasTwoImages() {
        return operation == Operation.UPDATE || operation == Operation.PARTIAL_UPDATE;
    }
}
