package io.nificdc.connectors.mongodb.bson;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.RowWriter;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.support.Utf8Buffer;
import java.util.List;

/** Turns documents into rows, for the snapshot and the change stream alike. This class is not thread-safe. */
public final class DocumentRows {
    public static final TableSchema SCHEMA = new TableSchema(
            List.of(new Column("id", ColumnType.TEXT, true), new Column("data", ColumnType.JSON, false)));

    /** A document of at least this size must reserve its memory from the budget before it is converted. */
    public static final int LARGE_BYTES = 1024 * 1024;

    private final Utf8Buffer text = new Utf8Buffer();
    private final IdText ids = new IdText(text);
    private final ExtendedJson json = new ExtendedJson(text);

    public void write(RawDocument document, RowWriter row) {
        ids.idOf(document);
        text.moveTo(row);
        json.document(document);
        text.moveTo(row);
    }

    /** Writes only the document's id, as the row of a delete. */
    public void writeKey(RawDocument document, RowWriter row) {
        ids.idOf(document);
        text.moveTo(row);
        row.writeNull();
    }

    public String id(RawDocument document) {
        ids.idOf(document);
        String id = new String(text.toArray(), UTF_8);
        text.clear();
        return id;
    }
}
