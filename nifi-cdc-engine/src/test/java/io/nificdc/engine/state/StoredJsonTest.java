package io.nificdc.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.nificdc.api.codec.JsonCodec;
import io.nificdc.api.codec.ModelCodecs;
import io.nificdc.api.model.KnownDefects;
import io.nificdc.api.model.ReplicationSpec;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Fills every component of the stored records with a value of its own, so that a codec cannot drop or swap one unseen. */
class StoredJsonTest {
    private int next;

    @Test
    void theState() throws Exception {
        assertWritten("state", ConnectorStateCodecs.CONNECTOR_STATE, ConnectorState.class);
    }

    @Test
    void aGenerationsSpec() throws Exception {
        assertWritten("spec", ModelCodecs.REPLICATION_SPEC, ReplicationSpec.class);
    }

    @Test
    void aCopysDefects() throws Exception {
        assertWritten("defects", ModelCodecs.KNOWN_DEFECTS, KnownDefects.class);
    }

    private <T> void assertWritten(String name, JsonCodec<T> codec, Class<T> type) throws Exception {
        T value = type.cast(filled(type));
        Path golden = Path.of("src/test/resources/golden", name + ".json");
        if (Boolean.getBoolean("golden.update")) {
            Files.createDirectories(golden.getParent());
            Files.writeString(golden, codec.writer().apply(value).toPrettyString() + "\n");
        }

        assertThat(codec.toJson(value))
                .as("A change of a released format needs a new number and a migration")
                .isEqualTo(new ObjectMapper().readTree(golden.toFile()).toString());
        assertThat(codec.fromJson(Files.readString(golden))).isEqualTo(value);
    }

    private Object filled(Type type) throws ReflectiveOperationException {
        next++;
        if (type instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            Object element = filled(arguments[arguments.length - 1]);
            Type container = generic.getRawType();
            if (container == SortedMap.class) {
                return new TreeMap<>(Map.of(((TableState) element).table(), element));
            }
            return container == Map.class
                    ? Map.of("key", element)
                    : container == Set.class ? Set.of(element) : List.of(element);
        }
        Class<?> plain = (Class<?>) type;
        if (plain.isEnum()) {
            return plain.getEnumConstants()[next % plain.getEnumConstants().length];
        }
        return switch (plain.getSimpleName()) {
            case "String" -> "text" + next;
            case "long", "Long" -> Long.valueOf(next);
            case "int", "Integer" -> Integer.valueOf(next);
            case "boolean", "Boolean" -> next % 3 != 0;
            default -> filledRecord(plain);
        };
    }

    private Object filledRecord(Class<?> type) throws ReflectiveOperationException {
        RecordComponent[] components = type.getRecordComponents();
        Object[] values = new Object[components.length];
        for (int place = 0; place < values.length; place++) {
            values[place] = filled(components[place].getGenericType());
        }
        Constructor<?> constructor = type.getDeclaredConstructor(
                Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
        return constructor.newInstance(values);
    }
}
