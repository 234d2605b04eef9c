package io.nificdc.connectors.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.protobuf.AnyProto;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.DescriptorProtos;
import com.google.protobuf.Descriptors;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DurationProto;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.EmptyProto;
import com.google.protobuf.FieldMaskProto;
import com.google.protobuf.MessageOrBuilder;
import com.google.protobuf.StructProto;
import com.google.protobuf.TimestampProto;
import com.google.protobuf.WrappersProto;
import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.topic.BadRecordException;
import io.nificdc.api.topic.Payload;
import io.nificdc.api.topic.RecordFormat;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** Decodes Protobuf that is framed with a schema registry's id. Fields keep their names from the .proto file. */
final class ProtobufDecoder implements RecordFormat.Decoder {
    /** Protobuf's well-known types, which a registry does not list among a schema's references. */
    private static final List<FileDescriptor> WELL_KNOWN = List.of(
            AnyProto.getDescriptor(),
            DescriptorProtos.getDescriptor(),
            DurationProto.getDescriptor(),
            EmptyProto.getDescriptor(),
            FieldMaskProto.getDescriptor(),
            StructProto.getDescriptor(),
            TimestampProto.getDescriptor(),
            WrappersProto.getDescriptor());

    private final SchemaRegistry registry;
    private final Map<SchemaRegistry.Id, FileDescriptor> files = new HashMap<>();
    private final Map<Descriptor, Map<String, ColumnType>> declared = new HashMap<>();

    ProtobufDecoder(SchemaRegistry registry) {
        this.registry = registry;
    }

    @Override
    public List<Payload> decode(String subject, byte[] bytes) {
        ConfluentFrame framed = ConfluentFrame.of(bytes);
        FileDescriptor file = files.computeIfAbsent(
                new SchemaRegistry.Id(subject, framed.schemaId()),
                id -> build("schema-" + id.number() + ".proto", registry.schema(id, "PROTOBUF"), new HashMap<>()));
        try {
            CodedInputStream body = CodedInputStream.newInstance(framed.body());
            Descriptor type = messageType(file, body);
            return List.of(new Payload(
                    toPlainValue(DynamicMessage.parseFrom(type, body)),
                    declared.computeIfAbsent(
                            type,
                            unused -> type.getFields().stream()
                                    .collect(toMap(FieldDescriptor::getName, ProtobufDecoder::columnType))),
                    framed.schemaId()));
        } catch (IOException | IndexOutOfBoundsException | NoSuchElementException e) {
            ErrorLog.log(ProtobufDecoder.class, "A record does not match its Protobuf schema", e);
            throw new BadRecordException("it does not match Protobuf schema " + framed.schemaId());
        }
    }

    private static FileDescriptor build(String name, SchemaRegistry.Entry entry, Map<String, FileDescriptor> built) {
        List<FileDescriptor> imports = new ArrayList<>(WELL_KNOWN);
        entry.references()
                .forEach((imported, reference) -> imports.add(
                        built.containsKey(imported) ? built.get(imported) : build(imported, reference.get(), built)));
        try {
            FileDescriptor file = FileDescriptor.buildFrom(
                    DescriptorProtos.FileDescriptorProto.parseFrom(
                                    Base64.getDecoder().decode(entry.text()))
                            .toBuilder()
                            .setName(name)
                            .build(),
                    imports.toArray(FileDescriptor[]::new),
                    /* allowUnknownDependencies= */ true);
            built.put(name, file);
            return file;
        } catch (IOException | IllegalArgumentException e) {
            throw new UnavailableException(
                    "the schema registry does not answer format=serialized with a Protobuf descriptor", e);
        } catch (Descriptors.DescriptorValidationException e) {
            throw new BadRecordException("its Protobuf schema is not valid: " + e.getMessage());
        }
    }

    /**
     * Reads the indexes that precede the message and identify its type within the file. An empty list means the first
     * type.
     */
    private static Descriptor messageType(FileDescriptor file, CodedInputStream body) throws IOException {
        int steps = body.readSInt32();
        Descriptor type = file.getMessageTypes().get(steps == 0 ? 0 : body.readSInt32());
        for (int step = 1; step < steps; step++) {
            type = type.getNestedTypes().get(body.readSInt32());
        }
        return type;
    }

    private static boolean isTimestamp(Descriptor type) {
        return type.getFullName().equals("google.protobuf.Timestamp");
    }

    private static boolean isWrapper(Descriptor type) {
        return type.getFile().getName().equals(WrappersProto.getDescriptor().getName());
    }

    private static ColumnType columnType(FieldDescriptor field) {
        if (field.isRepeated()) {
            return ColumnType.JSON;
        }
        return switch (field.getJavaType()) {
            case BOOLEAN -> ColumnType.BOOLEAN;
            case INT -> ColumnType.LONG;
            case LONG -> isUnsigned(field) ? ColumnType.decimal(ColumnType.MAX_PRECISION, 0) : ColumnType.LONG;
            case FLOAT, DOUBLE -> ColumnType.DOUBLE;
            case STRING, ENUM -> ColumnType.TEXT;
            case BYTE_STRING -> ColumnType.BINARY;
            case MESSAGE ->
                isTimestamp(field.getMessageType())
                        ? ColumnType.DATETIME
                        : isWrapper(field.getMessageType())
                                ? columnType(field.getMessageType().getFields().getFirst())
                                : ColumnType.JSON;
        };
    }

    private static boolean isUnsigned(FieldDescriptor field) {
        return field.getType().name().startsWith("UINT")
                || field.getType().name().startsWith("FIXED");
    }

    private static @Nullable Object toPlainValue(MessageOrBuilder message) {
        Descriptor type = message.getDescriptorForType();
        if (!message.getUnknownFields().asMap().isEmpty()) {
            throw new BadRecordException("it has fields of " + type.getFullName()
                    + " that the registry's schema and its references do not describe");
        }
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        for (FieldDescriptor field : type.getFields()) {
            fields.put(
                    field.getName(),
                    field.hasPresence() && !message.hasField(field) && !field.hasDefaultValue()
                            ? null
                            : field(field, message.getField(field)));
        }
        if (isTimestamp(type)) {
            BigDecimal millis = new BigDecimal(String.valueOf(fields.get("seconds")))
                    .movePointRight(3)
                    .add(new BigDecimal(String.valueOf(fields.get("nanos"))).movePointLeft(6));
            return millis.stripTrailingZeros().toPlainString();
        }
        return isWrapper(type) ? fields.get("value") : fields;
    }

    private static @Nullable Object field(FieldDescriptor field, Object value) {
        if (field.isMapField()) {
            Map<String, @Nullable Object> entries = new LinkedHashMap<>();
            for (Object item : (List<?>) value) {
                Map<?, ?> entry = (Map<?, ?>) requireNonNull(toPlainValue((MessageOrBuilder) item));
                entries.put(String.valueOf(entry.get("key")), entry.get("value"));
            }
            return entries;
        }
        return switch (value) {
            case List<?> items -> items.stream().map(item -> field(field, item)).toList();
            case MessageOrBuilder message -> toPlainValue(message);
            case Descriptors.EnumValueDescriptor constant -> constant.getName();
            case ByteString bytes -> bytes.toByteArray();
            case Integer number when isUnsigned(field) -> Integer.toUnsignedLong(number);
            case Long number when isUnsigned(field) -> new BigInteger(Long.toUnsignedString(number));
            default -> value;
        };
    }
}
