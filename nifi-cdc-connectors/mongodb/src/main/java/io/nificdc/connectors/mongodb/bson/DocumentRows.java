package io.nificdc.connectors.mongodb.bson;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.RowWriter;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.support.Utf8Buffer;
import java.util.List;

/** Makes rows of documents, for the snapshot and the stream alike. It belongs to one thread at a time. */
public final class DocumentRows {
    public static final TableSchema SCHEMA = new TableSchema(
            List.of(new Column("id", ColumnType.TEXT, true), new Column("data", ColumnType.JSON, false)));

    /** From this size on, a document waits for its share of the memory budget. */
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

    /** For a delete. */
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
