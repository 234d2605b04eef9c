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
 * @param name the name by which the user releases the mask: that of the field or header, or else the transform's alias
 * @param allowed null if the mask keeps out only what it names. Otherwise the mask keeps out its whole part, except
 *     these fields
 * @param condition the transform's predicate and the transforms that change what the predicate sees, or empty if the
 *     mask applies to every record
 * @param earlierChanges the earlier transforms that rename or copy data, and so decide what the mask's names refer to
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

        /** Returns the suffix of the transform classes that work on this part. */
        String suffix() {
            return this == KEY ? "$Key" : "$Value";
        }

        /** Returns the fields or headers of this part by name, or an empty map if the part is not an object. */
        Map<?, ?> fieldsOf(SinkRecord record) {
            if (this == HEADERS) {
                Map<String, @Nullable Object> headers = new HashMap<>();
                record.headers().forEach(header -> headers.put(header.key(), header.value()));
                return headers;
            }
            return (this == KEY ? record.key() : record.value()) instanceof Map<?, ?> fields ? fields : Map.of();
        }
    }

    /** Returns whether this mask keeps out everything that the other one did, apart from what has been released. */
    boolean covers(Mask other, Set<String> released) {
        return hasFieldsOf(other, released) && earlierChanges.equals(other.earlierChanges) && appliesAsOftenAs(other);
    }

    /** Returns whether this mask keeps out the other's fields by name, ignoring predicates and earlier transforms. */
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

    /**
     * Returns whether this mask looks like the other one with a typo corrected, or with a Flatten added so that it
     * reaches a nested field.
     */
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
     * Returns whether the mask's name may be a mistake for this field's name. Besides typos, this covers quotes, paths
     * and separators other than commas, all of which Kafka treats as part of the name.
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
