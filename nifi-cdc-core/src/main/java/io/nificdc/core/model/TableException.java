package io.nificdc.core.model;

import static java.util.Objects.requireNonNull;

/** Trouble with one table that a retry will not mend. The other tables carry on. */
public final class TableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient TableId table;
    private final boolean mendedBySnapshot;

    private TableException(TableId table, boolean mendedBySnapshot, String reason) {
        super(reason);
        this.table = table;
        this.mendedBySnapshot = mendedBySnapshot;
    }

    /** The table starts again from NEW, and waits there for as long as the reason holds. */
    public static TableException reload(TableId table, String reason) {
        return new TableException(table, true, reason);
    }

    /** The table becomes FAILED. */
    public static TableException fail(TableId table, String reason) {
        return new TableException(table, false, reason);
    }

    public TableId table() {
        return table;
    }

    public boolean mendedBySnapshot() {
        return mendedBySnapshot;
    }

    public String reason() {
        return requireNonNull(getMessage());
    }
}
