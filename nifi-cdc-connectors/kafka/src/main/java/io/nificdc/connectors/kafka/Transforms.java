package io.nificdc.connectors.kafka;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.topic.BadRecordException;
import io.nificdc.api.topic.JsonValues;
import io.nificdc.api.topic.Payload;
import io.nificdc.api.topic.RecordFormat;
import io.nificdc.connectors.kafka.TransformConfig.Plugin;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.apache.kafka.connect.transforms.predicates.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs Kafka Connect's own single message transforms, configured as in Connect, on schemaless records. This class is
 * not thread-safe.
 */
final class Transforms implements RecordFormat.Transform {
    private record Step(
            String alias,
            Transformation<SinkRecord> transformation,
            @Nullable Predicate<SinkRecord> condition,
            boolean negated) {
        boolean isFor(SinkRecord record) {
            return condition == null || condition.test(record) != negated;
        }
    }

    private final TransformConfig config;
    private final List<Step> steps;
    /** The checks for mistyped masks, by topic and then by the transform's alias. */
    private final Map<String, Map<String, List<MaskTypoCheck>>> typoChecks = new HashMap<>();

    Transforms(TransformConfig config) {
        this.config = config;
        steps = config.steps().stream().map(Transforms::step).toList();
    }

    /**
     * Creates the chain of transforms.
     *
     * @throws IllegalArgumentException with a message for the user, if the settings cannot work
     */
    static RecordFormat.Transform of(TransformConfig config) {
        return config.steps().isEmpty() ? Optional::of : new Transforms(config);
    }

    @SuppressWarnings("unchecked") // Kafka's transforms and predicates work on any kind of record.
    private static Step step(TransformConfig.Step typed) {
        Plugin transform = typed.transform();
        try {
            Transformation<SinkRecord> transformation =
                    instantiate(Transformation.class, TransformConfig.TRANSFORMS, "transforms.", transform);
            requireKnownSettings(transform, transformation.config());
            transformation.configure(transform.settings());
            Plugin predicate = typed.predicate();
            Predicate<SinkRecord> condition = null;
            if (predicate != null) {
                condition = instantiate(Predicate.class, TransformConfig.PREDICATES, "predicates.", predicate);
                condition.configure(predicate.settings());
            }
            return new Step(transform.alias(), transformation, condition, typed.negated());
        } catch (KafkaException e) {
            throw new IllegalArgumentException("in the transform " + transform.alias() + ": " + e.getMessage(), e);
        }
    }

    /** Rejects unknown settings. Kafka ignores them, so a misspelt exclude would exclude nothing. */
    private static void requireKnownSettings(Plugin transform, ConfigDef known) {
        for (String name : transform.settings().keySet()) {
            if (!known.names().contains(name)) {
                throw new IllegalArgumentException("transforms." + transform.alias() + "." + name + " is no setting of "
                        + transform.family() + ", which has " + new TreeSet<>(known.names()));
            }
        }
    }

    private static <T> T instantiate(Class<T> kind, String inPackage, String prefix, Plugin plugin) {
        String owner = prefix + plugin.alias();
        if (plugin.type().endsWith("Router")) {
            throw new IllegalArgumentException(owner + " is a router. Use Kafka Topic To Table Map instead");
        }
        try {
            return Class.forName(inPackage + plugin.type(), false, Transforms.class.getClassLoader())
                    .asSubclass(kind)
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException | ClassCastException e) {
            throw new IllegalArgumentException(
                    owner + ".type must be one of Kafka's own, such as "
                            + (kind == Predicate.class ? "HasHeaderKey" : "ReplaceField$Value"),
                    e);
        }
    }

    private Map<String, List<MaskTypoCheck>> typoChecksFor(String topic) {
        List<Mask> masks = MaskFinder.find(config, topic);
        return masks.stream()
                .filter(mask -> mask.allowed() == null)
                .collect(groupingBy(
                        Mask::alias, mapping(mask -> new MaskTypoCheck(mask, masks, config.released()), toList())));
    }

    private void checkForTypos(Step step, SinkRecord record) {
        if (step.isFor(record)) {
            typoChecks
                    .computeIfAbsent(record.topic(), this::typoChecksFor)
                    .getOrDefault(step.alias, List.of())
                    .forEach(check -> check.check(record));
        }
    }

    /** Returns the masks whose field is in the record when it reaches their transform. */
    Set<Mask> seenIn(RecordFormat.Entry entry, List<Mask> masks) {
        Set<Mask> seen = new HashSet<>();
        apply(
                entry,
                (step, record) -> masks.stream()
                        .filter(mask -> mask.allowed() == null && mask.alias().equals(step.alias))
                        .filter(mask -> mask.part().fieldsOf(record).containsKey(mask.name()))
                        .forEach(seen::add));
        return seen;
    }

    /** Returns the transformed record, or null if it is filtered out. */
    private static @Nullable SinkRecord applyStep(Step step, SinkRecord record) {
        if (!step.isFor(record)) {
            return record;
        }
        try {
            return step.transformation.apply(record);
        } catch (RuntimeException e) {
            ErrorLog.log(Transforms.class, "The transform " + step.alias + " has failed", e);
            // The exception's message is left out, because it may quote the record.
            throw new BadRecordException("the transform " + step.alias + " fails on it with a "
                    + e.getClass().getSimpleName());
        }
    }

    @Override
    public Optional<RecordFormat.Entry> apply(RecordFormat.Entry entry) {
        return apply(entry, this::checkForTypos);
    }

    private Optional<RecordFormat.Entry> apply(RecordFormat.Entry entry, BiConsumer<Step, SinkRecord> beforeEachStep) {
        IdentityHashMap<Object, Object> originals = new IdentityHashMap<>();
        UnaryOperator<Object> forConnect = scalar -> toConnectType(scalar, originals);
        UnaryOperator<Object> back = scalar -> originals.getOrDefault(scalar, scalar);
        Object value = JsonValues.parsed(entry.value().content());
        SinkRecord record = new SinkRecord(
                entry.partition().topic(),
                entry.partition().number(),
                null,
                mapped(JsonValues.parsed(entry.key().content()), forConnect),
                null,
                mapped(value, forConnect),
                entry.offset(),
                entry.timestamp(),
                TimestampType.CREATE_TIME);
        for (Map.Entry<String, @Nullable Object> header : entry.headers().entrySet()) {
            record.headers().add(header.getKey(), new SchemaAndValue(null, header.getValue()));
        }
        for (Step step : steps) {
            beforeEachStep.accept(step, record);
            record = applyStep(step, record);
            if (record == null) {
                return Optional.empty();
            }
        }
        Map<String, @Nullable Object> headers = new LinkedHashMap<>();
        record.headers().forEach(header -> headers.put(header.key(), header.value()));
        return Optional.of(new RecordFormat.Entry(
                entry.partition(),
                entry.offset(),
                entry.timestamp(),
                entry.key().with(mapped(record.key(), back)),
                changed(entry.value().with(value), mapped(record.value(), back)),
                headers));
    }

    /**
     * Converts a number to a long or a double, the only kinds that transforms know. The original is kept, so that a
     * number which no transform changes gets all its digits back.
     */
    private static Object toConnectType(Object scalar, IdentityHashMap<Object, Object> originals) {
        if (scalar instanceof BigDecimal || scalar instanceof BigInteger) {
            Double nearest = ((Number) scalar).doubleValue();
            originals.put(nearest, scalar);
            return nearest;
        }
        return scalar instanceof Integer number ? Long.valueOf(number) : scalar;
    }

    private static @Nullable Object mapped(@Nullable Object content, UnaryOperator<Object> change) {
        if (!(content instanceof Map<?, ?> fields)) {
            return content == null ? null : change.apply(content);
        }
        Map<Object, @Nullable Object> changed = new LinkedHashMap<>();
        fields.forEach((name, value) -> changed.put(name, mapped(value, change)));
        return changed;
    }

    /**
     * Returns the payload with its transformed content. The dates that TimestampConverter produces become timestamps
     * in the same form as Avro's, and other changed fields lose their declared type.
     */
    @SuppressWarnings("JavaUtilDate")
    private static Payload changed(Payload before, @Nullable Object content) {
        if (!(content instanceof Map<?, ?> fields)) {
            return before.with(content);
        }
        Map<Object, @Nullable Object> plain = new LinkedHashMap<>(fields);
        Map<String, ColumnType> declared = new HashMap<>(before.declared());
        fields.forEach((name, value) -> {
            if (value instanceof java.util.Date date) {
                plain.put(name, Long.toString(date.getTime()));
                declared.put(String.valueOf(name), ColumnType.DATETIME);
            } else if (!(before.content() instanceof Map<?, ?> old && Objects.equals(old.get(name), value))) {
                declared.remove(String.valueOf(name));
            }
        });
        return new Payload(plain, declared, before.schemaId());
    }
}
