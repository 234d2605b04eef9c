package io.nificdc.connectors.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nificdc.api.topic.BadRecordException;
import io.nificdc.api.topic.JsonValues;
import io.nificdc.api.topic.Masks;
import io.nificdc.api.topic.Payload;
import io.nificdc.api.topic.RecordFormat;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Creates a {@link RecordFormat} from the user's key format, value format and transforms. */
public final class RecordFormats implements AutoCloseable {
    public enum Kind {
        JSON,
        AVRO,
        PROTOBUF,
        STRING,
        BYTES
    }

    private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);

    private final Kind keys;
    private final Kind values;
    private final @Nullable SchemaRegistry registry;
    private final TransformConfig transforms;

    /**
     * Validates the settings by creating one format from them.
     *
     * @throws IllegalArgumentException with a message for the user, if the settings cannot work
     */
    public RecordFormats(Kind keys, Kind values, @Nullable SchemaRegistry registry, String transforms) {
        this.keys = keys;
        this.values = values;
        this.registry = registry;
        this.transforms = TransformConfig.parse(transforms);
        create();
    }

    RecordFormat create() {
        return new RecordFormat(decoder(keys), decoder(values), Transforms.of(transforms));
    }

    TopicMasks masks(String topic, Masks.Sample sample) {
        return new TopicMasks(transforms, topic, sample);
    }

    private RecordFormat.Decoder decoder(Kind kind) {
        return switch (kind) {
            case JSON -> (subject, bytes) -> List.of(json(bytes));
            case AVRO -> new AvroDecoder(registry());
            case PROTOBUF -> new ProtobufDecoder(registry());
            case STRING ->
                (subject, bytes) -> List.of(Payload.of(JsonValues.utf8(bytes)
                        .orElseThrow(() ->
                                new BadRecordException("it is not text in UTF-8. The format Bytes takes anything"))));
            case BYTES -> (subject, bytes) -> List.of(Payload.of(bytes));
        };
    }

    private SchemaRegistry registry() {
        if (registry == null) {
            throw new IllegalArgumentException("Avro and Protobuf need Schema Registry URL");
        }
        return registry;
    }

    /**
     * Validates JSON after removing any prefix: the JSON Schema serializer writes a schema id first, and Windows
     * programs write a byte order mark.
     */
    private static Payload json(byte[] bytes) {
        if (ConfluentFrame.hasFrame(bytes)) {
            ConfluentFrame framed = ConfluentFrame.of(bytes);
            return new Payload(JsonValues.check(framed.body()), Map.of(), framed.schemaId());
        }
        boolean marked = bytes.length >= BYTE_ORDER_MARK.length
                && Arrays.equals(bytes, 0, BYTE_ORDER_MARK.length, BYTE_ORDER_MARK, 0, BYTE_ORDER_MARK.length);
        return Payload.of(
                JsonValues.check(marked ? Arrays.copyOfRange(bytes, BYTE_ORDER_MARK.length, bytes.length) : bytes));
    }

    @Override
    public void close() {
        if (registry != null) {
            registry.close();
        }
    }
}
