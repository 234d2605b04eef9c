package io.nificdc.connectors.kafka;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.topic.BadRecordException;
import io.nificdc.api.topic.JsonValues;
import io.nificdc.api.topic.Payload;
import io.nificdc.api.topic.RecordFormat;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/**
 * Decodes Avro that is framed with a schema registry's id. Values take the same form as in the tables of Snowflake's
 * Kafka connector.
 */
final class AvroDecoder implements RecordFormat.Decoder {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss.SSS'Z'", Locale.ROOT);

    private record ParsedSchema(GenericDatumReader<Object> reader, Map<String, ColumnType> declared) {}

    private final SchemaRegistry registry;
    private final Map<SchemaRegistry.Id, ParsedSchema> schemas = new HashMap<>();

    AvroDecoder(SchemaRegistry registry) {
        this.registry = registry;
    }

    @Override
    public List<Payload> decode(String subject, byte[] bytes) {
        ConfluentFrame framed = ConfluentFrame.of(bytes);
        ParsedSchema parsed = schemas.computeIfAbsent(new SchemaRegistry.Id(subject, framed.schemaId()), this::fetch);
        Schema schema = parsed.reader.getSchema();
        try {
            Object content = framed.body();
            // Confluent's serializer writes a top-level bytes value without its length.
            if (schema.getType() != Schema.Type.BYTES) {
                BinaryDecoder body = DecoderFactory.get().binaryDecoder(framed.body(), null);
                content = toPlainValue(parsed.reader.read(null, body), schema, 0);
                if (!body.isEnd()) {
                    throw new IOException("bytes are left over");
                }
            }
            return List.of(new Payload(content, parsed.declared, framed.schemaId()));
        } catch (IOException | RuntimeException | StackOverflowError e) {
            ErrorLog.log(AvroDecoder.class, "A record does not match its Avro schema", e);
            throw new BadRecordException("it does not match Avro schema " + framed.schemaId()
                    + ", or nests deeper than " + JsonValues.MAX_DEPTH + " levels");
        }
    }

    private ParsedSchema fetch(SchemaRegistry.Id id) {
        Schema schema;
        try {
            schema = parse(
                    registry.schema(id, "AVRO"),
                    new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false));
        } catch (AvroRuntimeException e) {
            throw new BadRecordException("Avro schema " + id.number() + " is not valid: " + e.getMessage());
        }
        Map<String, ColumnType> declared = new HashMap<>();
        if (schema.getType() == Schema.Type.RECORD) {
            schema.getFields().forEach(field -> declared.put(field.name(), columnType(field.schema())));
        }
        return new ParsedSchema(
                new GenericDatumReader<>(schema, schema, new GenericData().setFastReaderEnabled(false)), declared);
    }

    private static Schema parse(SchemaRegistry.Entry entry, Schema.Parser parser) {
        entry.references().forEach((name, reference) -> {
            if (!parser.getTypes().containsKey(name)) {
                parse(reference.get(), parser);
            }
        });
        return parser.parse(entry.text());
    }

    private static ColumnType columnType(Schema schema) {
        LogicalType logical = schema.getLogicalType();
        return switch (schema.getType()) {
            case UNION -> {
                List<Schema> branches = schema.getTypes().stream()
                        .filter(branch -> branch.getType() != Schema.Type.NULL)
                        .toList();
                yield branches.size() == 1 ? columnType(branches.getFirst()) : ColumnType.JSON;
            }
            case BOOLEAN -> ColumnType.BOOLEAN;
            case INT ->
                logical instanceof LogicalTypes.Date
                        ? ColumnType.DATE
                        : logical instanceof LogicalTypes.TimeMillis ? ColumnType.TIME : ColumnType.LONG;
            case LONG -> logical instanceof LogicalTypes.TimestampMillis ? ColumnType.DATETIME : ColumnType.LONG;
            case FLOAT, DOUBLE -> ColumnType.DOUBLE;
            case STRING, ENUM, NULL -> ColumnType.TEXT;
            case BYTES, FIXED -> logical instanceof LogicalTypes.Decimal ? ColumnType.TEXT : ColumnType.BINARY;
            case RECORD, ARRAY, MAP -> ColumnType.JSON;
        };
    }

    private static @Nullable Object toPlainValue(@Nullable Object datum, Schema schema, int depth) throws IOException {
        if (datum == null) {
            return null;
        }
        if (depth > JsonValues.MAX_DEPTH) {
            throw new IOException("too deep");
        }
        LogicalType logical = schema.getLogicalType();
        return switch (schema.getType()) {
            case UNION ->
                toPlainValue(datum, schema.getTypes().get(GenericData.get().resolveUnion(schema, datum)), depth);
            case RECORD -> {
                Map<String, @Nullable Object> fields = new LinkedHashMap<>();
                for (Schema.Field field : schema.getFields()) {
                    fields.put(
                            field.name(),
                            toPlainValue(((IndexedRecord) datum).get(field.pos()), field.schema(), depth + 1));
                }
                yield fields;
            }
            case MAP -> {
                Map<String, @Nullable Object> entries = new TreeMap<>();
                for (Map.Entry<?, ?> entry : ((Map<?, ?>) datum).entrySet()) {
                    entries.put(text(entry.getKey()), toPlainValue(entry.getValue(), schema.getValueType(), depth + 1));
                }
                yield entries;
            }
            case ARRAY -> {
                List<@Nullable Object> items = new ArrayList<>();
                for (Object item : (Collection<?>) datum) {
                    items.add(toPlainValue(item, schema.getElementType(), depth + 1));
                }
                yield items;
            }
            case STRING, ENUM -> text(datum);
            case BYTES, FIXED -> bytes(datum, logical);
            case INT ->
                logical instanceof LogicalTypes.Date
                        ? LocalDate.ofEpochDay((Integer) datum) + "T00:00:00.000Z"
                        : logical instanceof LogicalTypes.TimeMillis
                                ? TIME.format(LocalTime.ofNanoOfDay(TimeUnit.MILLISECONDS.toNanos((Integer) datum)))
                                : datum;
            case LONG -> logical instanceof LogicalTypes.TimestampMillis ? datum.toString() : datum;
            case BOOLEAN, FLOAT, DOUBLE, NULL -> datum;
        };
    }

    private static String text(Object datum) throws IOException {
        return datum instanceof Utf8 utf8
                ? JsonValues.utf8(Arrays.copyOf(utf8.getBytes(), utf8.getByteLength()))
                        .orElseThrow(() -> new IOException("not UTF-8"))
                : datum.toString();
    }

    private static Object bytes(Object datum, @Nullable LogicalType logical) {
        byte[] bytes;
        if (datum instanceof ByteBuffer buffer) {
            bytes = new byte[buffer.remaining()];
            buffer.get(bytes);
        } else {
            bytes = ((GenericFixed) datum).bytes();
        }
        if (!(logical instanceof LogicalTypes.Decimal decimal)) {
            return bytes;
        }
        BigDecimal number = new BigDecimal(new BigInteger(bytes), decimal.getScale());
        // A VARIANT would round a longer number.
        return number.precision() > ColumnType.MAX_PRECISION ? number.toPlainString() : number;
    }
}
