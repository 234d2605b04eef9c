package io.nificdc.processors;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.topic.BadRecordException;
import io.nificdc.api.topic.Payload;
import io.nificdc.api.topic.RecordFormat;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.util.DataTypeUtils;
import org.jspecify.annotations.Nullable;

/** Decodes values with any NiFi record reader. A value that holds several records gives a row for each. */
public record RecordReaderDecoder(RecordReaderFactory readers, ComponentLog log) implements RecordFormat.Decoder {
    @Override
    public List<Payload> decode(String subject, byte[] bytes) {
        List<Payload> payloads = new ArrayList<>();
        try (RecordReader reader =
                readers.createRecordReader(Map.of(), new ByteArrayInputStream(bytes), bytes.length, log)) {
            for (Record record = reader.nextRecord(false, false);
                    record != null;
                    record = reader.nextRecord(false, false)) {
                payloads.add(new Payload(toPlainValue(record), declared(record), 0));
            }
        } catch (IOException | MalformedRecordException | SchemaNotFoundException | RuntimeException e) {
            ErrorLog.log(RecordReaderDecoder.class, "The Record Reader has failed", e);
            if (isNetworkError(e) || isRegistryError(e)) {
                throw new UnavailableException("the Record Reader cannot reach its schema: " + e, e);
            }
            // The exception's message is left out, because readers quote the record in it.
            throw new BadRecordException(
                    "the Record Reader fails on it with a " + e.getClass().getSimpleName());
        }
        if (payloads.isEmpty()) {
            throw new BadRecordException("the Record Reader finds no record in it");
        }
        return payloads;
    }

    /** Checks the stack trace, because a schema registry and a parser throw the same types of exception. */
    private static boolean isRegistryError(Exception failure) {
        return !(failure instanceof SchemaNotFoundException)
                && Arrays.stream(failure.getStackTrace())
                        .anyMatch(frame -> frame.getClassName().contains(".schemaregistry."));
    }

    private static boolean isNetworkError(@Nullable Throwable failure) {
        return failure != null
                && (failure instanceof SocketException
                        || failure instanceof UnknownHostException
                        || failure instanceof InterruptedIOException
                        || isNetworkError(failure.getCause()));
    }

    private static Map<String, ColumnType> declared(Record record) {
        Map<String, ColumnType> declared = new HashMap<>();
        for (RecordField field : record.getSchema().getFields()) {
            switch (field.getDataType().getFieldType()) {
                case DATE -> declared.put(field.getFieldName(), ColumnType.DATE);
                case TIME -> declared.put(field.getFieldName(), ColumnType.TIME);
                case TIMESTAMP -> declared.put(field.getFieldName(), ColumnType.DATETIME);
                case DECIMAL -> declared.put(field.getFieldName(), ColumnType.TEXT);
                default -> {}
            }
        }
        return declared;
    }

    /**
     * Converts text fields strictly to their declared types. The reader's own coercion is off, because it would cut
     * 1.9 to 1.
     */
    private static Map<String, @Nullable Object> convertTextFields(Record record) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>(record.toMap());
        for (RecordField field : record.getSchema().getFields()) {
            if (values.get(field.getFieldName()) instanceof String text
                    && field.getDataType().getFieldType() != RecordFieldType.CHAR) {
                values.put(
                        field.getFieldName(),
                        DataTypeUtils.convertType(text, field.getDataType(), field.getFieldName()));
            }
        }
        return values;
    }

    private static @Nullable Object toPlainValue(@Nullable Object value) {
        return switch (value) {
            case null -> null;
            case Record record -> toPlainValue(convertTextFields(record));
            case Map<?, ?> map -> {
                Map<String, @Nullable Object> fields = new LinkedHashMap<>();
                map.forEach((name, member) -> fields.put(String.valueOf(name), toPlainValue(member)));
                yield fields;
            }
            case Object[] items
            when items.length > 0 && Arrays.stream(items).allMatch(Byte.class::isInstance) -> {
                byte[] bytes = new byte[items.length];
                IntStream.range(0, bytes.length).forEach(i -> bytes[i] = (Byte) items[i]);
                yield bytes;
            }
            case Object[] items -> toPlainValue(Arrays.asList(items));
            case Collection<?> items ->
                items.stream().map(RecordReaderDecoder::toPlainValue).toList();
            case java.sql.Date date -> date.toLocalDate().toString();
            case Time time ->
                DateTimeFormatter.ISO_LOCAL_TIME.format(
                        time.toLocalTime().withNano(Math.floorMod(time.getTime(), 1000) * 1_000_000));
            case Timestamp timestamp -> timestamp.toInstant().toString();
            case Number unused -> value;
            case Boolean unused -> value;
            case byte[] unused -> value;
            default -> value.toString();
        };
    }
}
