package io.nificdc.engine.batch;

import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.TableSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** Builds the Avro schema of a batch. Avro refuses many column names, so the real names are field properties. */
final class AvroSchemas {
    static final String COLUMN_PROPERTY = "cdc.column";
    static final String FORMAT_PROPERTY = "cdc.format";
    static final int FORMAT = 1;

    private AvroSchemas() {}

    static Schema of(TableSchema schema) {
        Set<String> taken = new HashSet<>();
        List<Schema.Field> fields = new ArrayList<>();
        for (Column column : schema.columns()) {
            String name = column.name().replaceAll("[^A-Za-z0-9_]", "_").replaceFirst("^(?=\\d)", "_");
            while (!taken.add(name)) {
                name += "_";
            }
            Schema nullable = Schema.createUnion(Schema.create(Schema.Type.NULL), of(column.type()));
            Schema.Field field = new Schema.Field(name, nullable);
            field.addProp(COLUMN_PROPERTY, column.name());
            fields.add(field);
        }
        Schema row = Schema.createRecord("Row", null, "io.nificdc", false, fields);
        row.addProp(FORMAT_PROPERTY, FORMAT);
        return row;
    }

    private static Schema of(ColumnType type) {
        return switch (type.kind()) {
            case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
            case INT -> Schema.create(Schema.Type.INT);
            // NiFi's records cut time-micros and timestamp-micros to milliseconds.
            case LONG, TIME, DATETIME, INSTANT -> Schema.create(Schema.Type.LONG);
            case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
            case UNSIGNED_LONG, DECIMAL ->
                LogicalTypes.decimal(type.precision(), type.scale()).addToSchema(Schema.create(Schema.Type.BYTES));
            case TEXT, JSON -> Schema.create(Schema.Type.STRING);
            case BINARY -> Schema.create(Schema.Type.BYTES);
            // A logical date would be converted by the JVM's time zone and calendar in NiFi's records.
            case DATE -> Schema.create(Schema.Type.INT);
        };
    }
}
