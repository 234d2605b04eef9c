package io.nificdc.api.error;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.model.ColumnSelection;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.TableId;
import java.util.Map;

/** Trouble with one table that a retry will not mend. The other tables carry on. */
public final class TableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private enum Remedy {
        SNAPSHOT,
        PATIENCE,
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

    /** The table starts again from NEW, and waits there for as long as the reason holds. */
    public static TableException reload(TableId table, String reason) {
        return new TableException(table, Remedy.SNAPSHOT, reason);
    }

    /** The table starts again from NEW, and copies these columns as text from then on. */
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

    /** The destination needs an operator first. A snapshot that is ready is kept until then; any other table reloads. */
    public static TableException hold(TableId table, String reason) {
        return new TableException(table, Remedy.PATIENCE, reason);
    }

    /** The table becomes FAILED. */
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
        return remedy == Remedy.PATIENCE;
    }

    public String reason() {
        return requireNonNull(getMessage());
    }

    /** See {@link ColumnSelection#textColumns}. */
    public Map<String, ColumnType.Kind> textColumns() {
        return textColumns;
    }
}
