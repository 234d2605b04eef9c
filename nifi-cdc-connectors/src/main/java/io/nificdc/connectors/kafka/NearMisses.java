package io.nificdc.connectors.kafka;

import static java.util.stream.Collectors.toSet;

import io.nificdc.core.rules.Spelling;
import io.nificdc.core.topic.MaskException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Finds the field that a mask was meant for and misses, which Kafka's transforms would pass without a word. Not thread-safe. */
final class NearMisses {
    /** Names may be data, so there is no end to them. */
    private static final int MOST_KNOWN_NAMES = 10_000;

    private enum Likeness {
        /** Another spelling of the same word, which counts even beside the mask's own field. */
        VARIANT,
        NEAR,
        NONE
    }

    private final Mask mask;
    private final Set<String> released;
    private final Set<String> masked;
    private final Map<String, Likeness> known = new HashMap<>();

    /** @param ofTopic all masks of the topic. What one of them keeps out is in no danger */
    NearMisses(Mask mask, List<Mask> ofTopic, Set<String> released) {
        this.mask = mask;
        this.released = released;
        masked = ofTopic.stream()
                .filter(other -> other.allBut() == null
                        && other.part() == mask.part()
                        && (other.condition().isEmpty() || other.condition().equals(mask.condition())))
                .map(Mask::name)
                .collect(toSet());
    }

    /** Throws {@link MaskException}. The record is as it reaches the mask's transform. */
    void requireNone(SinkRecord record) {
        if (!(part(record) instanceof Map<?, ?> fields)) {
            return;
        }
        if (known.size() > MOST_KNOWN_NAMES) {
            known.clear();
        }
        boolean hits = fields.containsKey(mask.name());
        fields.forEach((key, value) -> {
            String name = String.valueOf(key);
            if (value == null || masked.contains(name)) {
                return;
            }
            if (!hits) {
                requireNotInside(name, value);
            }
            Likeness likeness = known.computeIfAbsent(name, this::likeness);
            if ((hits ? likeness == Likeness.VARIANT : likeness != Likeness.NONE) && !released.contains(name)) {
                throw new MaskException(opening() + ": did you mean " + name + "? Add " + name
                        + " to that transform in Kafka Transforms, or let it in with the line released=" + name);
            }
        });
    }

    private @Nullable Object part(SinkRecord record) {
        if (mask.part() != Mask.Part.HEADERS) {
            return mask.part() == Mask.Part.KEY ? record.key() : record.value();
        }
        Map<String, @Nullable Object> headers = new HashMap<>();
        record.headers().forEach(header -> headers.put(header.key(), header.value()));
        return headers;
    }

    /** Quotes, a path, or other signs than commas between names all become part of the name that Kafka looks for. */
    private Likeness likeness(String name) {
        if (Spelling.isVariant(mask.name(), name)) {
            return Likeness.VARIANT;
        }
        Stream<String> pieces = Stream.of(StringUtils.split(mask.name(), " \t\u00a0;|\"'`[]/"))
                .map(path -> path.substring(path.lastIndexOf('.') + 1));
        return Spelling.isNearMiss(mask.name(), name) || pieces.anyMatch(name::equalsIgnoreCase)
                ? Likeness.NEAR
                : Likeness.NONE;
    }

    private void requireNotInside(String path, @Nullable Object content) {
        if (content instanceof List<?> items) {
            items.forEach(item -> requireNotInside(path, item));
        } else if (content instanceof Map<?, ?> fields) {
            fields.forEach((name, value) -> {
                String inner = path + "." + name;
                boolean isMeant =
                        mask.name().equalsIgnoreCase(inner) || mask.name().equalsIgnoreCase(String.valueOf(name));
                if (isMeant && value != null && !released.contains(inner)) {
                    throw new MaskException(opening() + ", and reaches only the top level: did you mean " + inner
                            + "? In Kafka Transforms, exclude " + StringUtils.substringBefore(path, ".")
                            + " with ReplaceField, or put Flatten first and name " + inner
                            + ", or let it in with the line released=" + inner);
                }
                requireNotInside(inner, value);
            });
        }
    }

    private String opening() {
        return "the transform " + mask.alias() + " keeps out " + mask.description();
    }
}
