package io.nificdc.connectors.kafka;

import io.nificdc.connectors.kafka.TransformLines.Plugin;
import io.nificdc.connectors.kafka.TransformLines.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a transform keeps out of the destination.
 *
 * @param name what releases it: that of the field or header, or else the transform's alias
 * @param allBut null if it keeps out what it names. Otherwise it keeps out its whole part, except these fields
 * @param condition its predicate and the transforms that change what that sees, or empty if it is for every record
 * @param moves the earlier transforms that rename or copy data, and so decide what its names stand for
 */
record Mask(
        String alias,
        Part part,
        String name,
        @Nullable List<String> allBut,
        List<String> condition,
        List<String> moves) {
    /** These leave every value where it is. */
    private static final Set<String> IN_PLACE = Set.of(
            "MaskField",
            "Filter",
            "DropHeaders",
            "InsertHeader",
            "InsertField",
            "Cast",
            "TimestampConverter",
            "SetSchemaMetadata");

    enum Part {
        VALUE("field"),
        KEY("key field"),
        HEADERS("header"),
        RECORD("record");

        final String noun;

        Part(String noun) {
            this.noun = noun;
        }
    }

    static List<Mask> of(TransformLines lines, String topic) {
        List<Step> steps =
                lines.steps().stream().filter(step -> step.isFor(topic)).toList();
        List<Mask> masks = new ArrayList<>();
        for (int i = 0; i < steps.size(); i++) {
            masks.addAll(of(steps.get(i), steps.subList(0, i)));
        }
        return masks;
    }

    static List<Mask> of(Step step, List<Step> earlier) {
        Plugin transform = step.transform();
        String alias = transform.alias();
        Part part = part(transform);
        List<String> condition = condition(step, earlier);
        List<String> moves = moves(earlier);
        List<Mask> masks = new ArrayList<>();
        for (String name : named(transform)) {
            masks.add(new Mask(alias, part, name, null, condition, moves));
        }
        List<String> allBut = allBut(transform);
        if (allBut != null) {
            masks.add(new Mask(alias, part, alias, allBut, condition, moves));
        }
        return masks;
    }

    private static Part part(Plugin transform) {
        return switch (transform.family()) {
            case "Filter" -> Part.RECORD;
            case "DropHeaders" -> Part.HEADERS;
            case "ValueToKey" -> Part.KEY;
            default -> transform.type().endsWith("$Key") ? Part.KEY : Part.VALUE;
        };
    }

    private static List<String> named(Plugin transform) {
        return switch (transform.family()) {
            case "MaskField" -> transform.list("fields");
            case "ReplaceField" -> transform.list("exclude");
            case "DropHeaders" -> transform.list("headers");
            default -> List.of();
        };
    }

    private static @Nullable List<String> allBut(Plugin transform) {
        return switch (transform.family()) {
            case "ReplaceField" -> transform.list("include").isEmpty() ? null : transform.list("include");
            case "ExtractField" -> transform.list("field");
            case "Filter", "ValueToKey" -> List.of();
            default -> null;
        };
    }

    /** Whether a transform with a predicate moves anything hangs on those before it that change headers, so they count too. */
    private static List<String> moves(List<Step> earlier) {
        List<String> moves = new ArrayList<>();
        boolean headersCount = false;
        for (Step step : earlier.reversed()) {
            if (movesData(step) || (headersCount && changesHeaders(step))) {
                moves.addFirst(effect(step));
                headersCount |= !predicate(step).isEmpty();
            }
        }
        return moves;
    }

    private static boolean changesHeaders(Step step) {
        return step.transform().family().contains("Header");
    }

    private static boolean movesData(Step step) {
        Plugin transform = step.transform();
        return transform.family().equals("ReplaceField")
                ? !transform.list("renames").isEmpty()
                : !IN_PLACE.contains(transform.family());
    }

    private static List<String> condition(Step step, List<Step> earlier) {
        if (predicate(step).isEmpty()) {
            return List.of();
        }
        return Stream.concat(
                        Stream.of(predicate(step)),
                        earlier.stream().filter(Mask::changesHeaders).map(Mask::effect))
                .toList();
    }

    /** One that goes by the topic is settled already. */
    private static String predicate(Step step) {
        Plugin predicate = step.predicate();
        return predicate == null || step.topicPattern() != null
                ? ""
                : (step.negated() ? "not " : "") + predicate.effect();
    }

    /** Of a ReplaceField only the renames count here, so that more can be excluded in it. */
    private static String effect(Step step) {
        Plugin transform = step.transform();
        return (transform.family().equals("ReplaceField")
                        ? transform.type() + transform.list("renames")
                        : transform.effect())
                + predicate(step);
    }

    /** Whether this keeps out all that the other did and that has not been released. */
    boolean covers(Mask other, Set<String> released) {
        return namesAllOf(other, released)
                && moves.equals(other.moves)
                && (condition.isEmpty() || condition.equals(other.condition));
    }

    /** As {@link #covers}, but whatever the predicates and the earlier transforms. */
    boolean namesAllOf(Mask other, Set<String> released) {
        List<String> letInBefore = other.allBut;
        if (part != other.part) {
            return false;
        }
        if (allBut == null || letInBefore == null) {
            return allBut == null && letInBefore == null && name.equals(other.name);
        }
        return allBut.stream().allMatch(field -> letInBefore.contains(field) || released.contains(field));
    }

    String description() {
        if (allBut == null) {
            return "the " + part.noun + " " + name;
        }
        if (allBut.isEmpty()) {
            return part == Part.RECORD ? "the records that " + alias + " drops" : "the key that " + alias + " replaces";
        }
        return "every " + part.noun + " but " + String.join(", ", allBut);
    }
}
