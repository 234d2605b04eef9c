package io.nificdc.connectors.kafka;

import static java.util.stream.Collectors.toSet;

import io.nificdc.api.support.SimilarNames;
import io.nificdc.api.topic.MaskException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Detects a field that a mask was meant for but misses, which Kafka's transforms would silently let through. This
 * class is not thread-safe.
 */
final class MaskTypoCheck {
    /** The cache of field names needs a limit, because the keys of a map may be data. */
    private static final int MAX_CACHED_NAMES = 10_000;

    /**
     * Matches keys that look like field names. Any other key, such as an e-mail address, is more likely to be a value.
     */
    private static final Pattern FIELD_NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]*");

    private static final String HIDDEN_KEY = "*";

    private enum Likeness {
        /**
         * The name is another spelling of the same word. This counts as a miss even if the record also has the mask's
         * own field.
         */
        VARIANT,
        NEAR,
        NONE
    }

    private final Mask mask;
    private final Set<String> released;
    private final Set<String> masked;
    private final Set<String> maskedAfterFlatten;
    private final Map<String, Likeness> likenessCache = new HashMap<>();

    /**
     * Creates the check for one mask.
     *
     * @param topicMasks all masks of the topic. A field that one of them keeps out is not reported
     */
    MaskTypoCheck(Mask mask, List<Mask> topicMasks, Set<String> released) {
        this.mask = mask;
        this.released = released;
        List<Mask> others = topicMasks.stream()
                .filter(other -> other.allowed() == null && other.part() == mask.part() && other.appliesAsOftenAs(mask))
                .toList();
        masked = others.stream().map(Mask::name).collect(toSet());
        maskedAfterFlatten =
                others.stream().filter(Mask::isAfterFlatten).map(Mask::name).collect(toSet());
    }

    /**
     * Checks a record in the form in which it reaches the mask's transform.
     *
     * @throws MaskException if the record has a field that the mask seems to be meant for
     */
    void check(SinkRecord record) {
        Map<?, ?> fields = mask.part().fieldsOf(record);
        if (likenessCache.size() > MAX_CACHED_NAMES) {
            likenessCache.clear();
        }
        boolean hasMaskedField = fields.containsKey(mask.name());
        fields.forEach((key, value) -> {
            String name = String.valueOf(key);
            if (value == null || masked.contains(name)) {
                return;
            }
            if (!hasMaskedField) {
                requireNotInside(List.of(name), value, /* inList= */ false);
            }
            Likeness likeness = likenessCache.computeIfAbsent(name, this::likeness);
            if ((hasMaskedField ? likeness == Likeness.VARIANT : likeness != Likeness.NONE)
                    && !released.contains(name)) {
                throw new MaskException(messagePrefix() + ": did you mean " + name + "? Add " + name
                        + " to that transform in Kafka Transforms, or let it in with the line released=" + name);
            }
        });
    }

    private Likeness likeness(String name) {
        if (SimilarNames.isVariant(mask.name(), name)) {
            return Likeness.VARIANT;
        }
        return mask.resembles(name) ? Likeness.NEAR : Likeness.NONE;
    }

    private void requireNotInside(List<String> path, @Nullable Object content, boolean inList) {
        if (content instanceof List<?> items) {
            items.forEach(item -> requireNotInside(path, item, /* inList= */ true));
        } else if (content instanceof Map<?, ?> fields) {
            fields.forEach((name, value) -> {
                List<String> inner = new ArrayList<>(path);
                inner.add(String.valueOf(name));
                if (value != null) {
                    requireNotMeant(inner, inList);
                    requireNotInside(inner, value, inList);
                }
            });
        }
    }

    /**
     * Throws if the mask seems to be meant for this nested field. Flatten leaves lists as they are, so it is not
     * advised for a field inside one.
     */
    private void requireNotMeant(List<String> path, boolean inList) {
        String dotted = String.join(".", path);
        boolean isTyped = mask.name().equalsIgnoreCase(dotted);
        if (!isTyped && !mask.name().equalsIgnoreCase(path.getLast())) {
            return;
        }
        List<String> shownPath = isTyped ? path : withoutMapKeys(path);
        String shown = String.join(".", shownPath);
        if (released.contains(dotted) || released.contains(shown) || (!inList && maskedAfterFlatten.contains(dotted))) {
            return;
        }
        String suffix = mask.part().suffix();
        String outer = shownPath.getFirst().equals(HIDDEN_KEY) ? "the field that holds it" : shownPath.getFirst();
        String flatten = inList || shownPath.contains(HIDDEN_KEY)
                ? ""
                : ", or add Flatten" + suffix + " and then a mask for " + shown + " after all transforms";
        throw new MaskException(messagePrefix() + ", and reaches only the top level: did you mean " + shown
                + "? In Kafka Transforms, exclude " + outer + " with ReplaceField" + suffix
                + " right after that transform" + flatten + ", or let it in with the line released=" + shown);
    }

    /**
     * Hides the keys in a path that may be data. The keys of a map may be values, which messages must not contain, and
     * JSON does not distinguish a map from an object.
     */
    private static List<String> withoutMapKeys(List<String> path) {
        List<String> shown = new ArrayList<>(Collections.nCopies(path.size() - 1, HIDDEN_KEY));
        if (FIELD_NAME.matcher(path.getFirst()).matches()) {
            shown.set(0, path.getFirst());
        }
        shown.add(path.getLast());
        return shown;
    }

    private String messagePrefix() {
        return "the transform " + mask.alias() + " keeps out " + mask.description();
    }
}
