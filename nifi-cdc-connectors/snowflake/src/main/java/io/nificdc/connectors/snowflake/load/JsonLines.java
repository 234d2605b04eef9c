package io.nificdc.connectors.snowflake.load;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import io.nificdc.api.destination.Batch;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.JavaValues;
import io.nificdc.api.model.RowReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a batch as lines of JSON, with a member for each value that is not NULL. */
final class JsonLines implements AutoCloseable {
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private final List<Column> columns;
    private final List<SerializedString> names;
    private final boolean variants;
    private final RowReader rows;
    private final JsonGenerator json;

    /** @param variants whether JSON values are for VARIANT columns, and not for text */
    JsonLines(Batch batch, boolean variants) throws IOException {
        this.variants = variants;
        columns = batch.schema().columns();
        names = batch.schema().names().stream().map(SerializedString::new).toList();
        rows = batch.open();
        json = StreamingApi.JSON.createGenerator(line).setRootValueSeparator(null);
    }

    /**
     * Returns the next line, which is valid until the next call, or null at the end. Numbers are written as strings,
     * so that no JSON parser rounds them.
     */
    @Nullable
    ByteArrayOutputStream next() throws IOException, SQLException {
        if (!rows.nextRow()) {
            return null;
        }
        line.reset();
        json.writeStartObject();
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            Object value = JavaValues.read(rows, column.type());
            if (value != null) {
                json.writeFieldName(names.get(i));
                switch (value) {
                    case Boolean flag -> json.writeBoolean(flag);
                    case byte[] bytes when column.type().equals(ColumnType.BINARY) -> json.writeBinary(bytes);
                    case byte[] text
                    when variants && column.type().equals(ColumnType.JSON) ->
                        json.writeRawValue(ValueText.variant(column, text));
                    case byte[] text -> json.writeString(ValueText.decode(column, text));
                    default -> json.writeString(ValueText.of(value));
                }
            }
        }
        json.writeEndObject();
        json.writeRaw('\n');
        json.flush();
        return line;
    }

    void writeTo(OutputStream out) throws IOException, SQLException {
        for (ByteArrayOutputStream next = next(); next != null; next = next()) {
            next.writeTo(out);
        }
    }

    @Override
    public void close() throws IOException {
        try (rows) {
            json.close();
        }
    }
}
