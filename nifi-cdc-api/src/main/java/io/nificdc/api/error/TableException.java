package io.nificdc.api.error;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.model.ColumnSelection;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.TableId;
import java.util.Map;

/** An error that stops one table, as a retry would not fix it. The other tables keep replicating. */
public final class TableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private enum Remedy {
        SNAPSHOT,
        OPERATOR_ACTION,
        NONE
    }

    private final transient TableId table;
    private final Remedy remedy;

    private final transient Map<String, ColumnType.Kind> textColumns;

    private TableException(TableId table, Remedy remedy, String reason) {
        this(table, remedy, reason, Map.of());
    }

    private TableException(TableId table, Remedy remedy, String reason, Map<String, ColumnType.Kind> textColumns) {
        super(reason);
        this.textColumns = textColumns;
        this.table = table;
        this.remedy = remedy;
    }

    /** Returns an error that sends the table back to NEW for a snapshot. It waits there while the reason holds. */
    public static TableException reload(TableId table, String reason) {
        return new TableException(table, Remedy.SNAPSHOT, reason);
    }

    /** Returns an error that sends the table back to NEW, and has these columns copied as text from then on. */
    public static TableException reloadAsText(TableId table, Map<String, ColumnType.Kind> columns) {
        String names = String.join(", ", columns.keySet());
        return new TableException(
                table,
                Remedy.SNAPSHOT,
                columns.size() == 1
                        ? "column " + names
                                + " has a value that its type cannot hold in the destination, so it becomes text"
                        : "columns " + names
                                + " have values that their types cannot hold in the destination, so they become text",
                columns);
    }

    /**
     * Returns an error that an operator must fix in the destination. A snapshot that is ready to be published is kept
     * until then. A table in any other state is treated as by {@link #reload}.
     */
    public static TableException hold(TableId table, String reason) {
        return new TableException(table, Remedy.OPERATOR_ACTION, reason);
    }

    /** Returns an error that makes the table FAILED. */
    public static TableException fail(TableId table, String reason) {
        return new TableException(table, Remedy.NONE, reason);
    }

    public TableId table() {
        return table;
    }

    public boolean needsSnapshot() {
        return remedy != Remedy.NONE;
    }

    public boolean isHold() {
        return remedy == Remedy.OPERATOR_ACTION;
    }

    public String reason() {
        return requireNonNull(getMessage());
    }

    /** Returns the columns that must be copied as text. See {@link ColumnSelection#textColumns}. */
    public Map<String, ColumnType.Kind> textColumns() {
        return textColumns;
    }
}
