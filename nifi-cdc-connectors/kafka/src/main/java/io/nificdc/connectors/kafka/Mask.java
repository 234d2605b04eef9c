package io.nificdc.connectors.kafka;

import io.nificdc.api.support.SimilarNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a transform keeps out of the destination.
 *
 * @param name what releases it: that of the field or header, or else the transform's alias
 * @param allowed null if it keeps out what it names. Otherwise it keeps out its whole part, except these fields
 * @param condition its predicate and the transforms that change what that sees, or empty if it is for every record
 * @param earlierChanges the earlier transforms that rename or copy data, and so decide what its names stand for
 */
record Mask(
        String alias,
        Part part,
        String name,
        @Nullable List<String> allowed,
        List<String> condition,
        List<String> earlierChanges) {
    enum Part {
        VALUE("field"),
        KEY("key field"),
        HEADERS("header"),
        RECORD("record");

        final String noun;

        Part(String noun) {
            this.noun = noun;
        }

        /** How the type of a transform for this part ends. */
        String suffix() {
            return this == KEY ? "$Key" : "$Value";
        }

        /** The fields or headers of this part by their names, which are none if it is no object. */
        Map<?, ?> fieldsOf(SinkRecord record) {
            if (this == HEADERS) {
                Map<String, @Nullable Object> headers = new HashMap<>();
                record.headers().forEach(header -> headers.put(header.key(), header.value()));
                return headers;
            }
            return (this == KEY ? record.key() : record.value()) instanceof Map<?, ?> fields ? fields : Map.of();
        }
    }

    /** Whether this keeps out all that the other did and that has not been released. */
    boolean covers(Mask other, Set<String> released) {
        return hasFieldsOf(other, released) && earlierChanges.equals(other.earlierChanges) && appliesAsOftenAs(other);
    }

    /** Whether this keeps out the other's fields by name, whatever the predicates and the earlier transforms. */
    boolean hasFieldsOf(Mask other, Set<String> released) {
        List<String> allowedBefore = other.allowed;
        if (part != other.part) {
            return false;
        }
        if (allowed == null || allowedBefore == null) {
            return allowed == null && allowedBefore == null && name.equals(other.name);
        }
        return allowed.stream().allMatch(field -> allowedBefore.contains(field) || released.contains(field));
    }

    /** Whether this looks like the other with its typo corrected, or with a Flatten that lets it reach a nested field. */
    boolean mayCorrect(Mask other) {
        if (allowed != null || other.allowed != null || part != other.part || !appliesAsOftenAs(other)) {
            return false;
        }
        if (earlierChanges.equals(other.earlierChanges)) {
            return other.resembles(name);
        }
        return isAfterFlatten()
                && changesExceptFlatten().equals(other.earlierChanges)
                && name.contains(".")
                && (name.equalsIgnoreCase(other.name) || name.endsWith("." + other.name));
    }

    boolean appliesAsOftenAs(Mask other) {
        return condition.isEmpty() || condition.equals(other.condition);
    }

    boolean isAfterFlatten() {
        return !changesExceptFlatten().equals(earlierChanges);
    }

    private List<String> changesExceptFlatten() {
        return earlierChanges.stream()
                .filter(change -> !change.startsWith("Flatten" + part.suffix()))
                .toList();
    }

    /**
     * Whether the mask's name may be a mistake for this field's. Quotes, a path, or other signs than commas between names
     * all become part of the name that Kafka looks for.
     */
    boolean resembles(String field) {
        return SimilarNames.isNearMiss(name, field)
                || Stream.of(StringUtils.split(name, " \t\u00a0;|\"'`[]/"))
                        .map(path -> path.substring(path.lastIndexOf('.') + 1))
                        .anyMatch(field::equalsIgnoreCase);
    }

    String description() {
        if (allowed == null) {
            return "the " + part.noun + " " + name;
        }
        if (allowed.isEmpty()) {
            return part == Part.RECORD ? "the records that " + alias + " drops" : "the key that " + alias + " replaces";
        }
        return "every " + part.noun + " but " + String.join(", ", allowed);
    }
}
