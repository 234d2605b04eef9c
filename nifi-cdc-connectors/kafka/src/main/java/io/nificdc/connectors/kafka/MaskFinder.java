package io.nificdc.connectors.kafka;

import io.nificdc.connectors.kafka.Mask.Part;
import io.nificdc.connectors.kafka.TransformConfig.Plugin;
import io.nificdc.connectors.kafka.TransformConfig.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Derives the masks from a chain of transforms. */
final class MaskFinder {
    /** These transforms leave every value where it is. */
    private static final Set<String> IN_PLACE = Set.of(
            "MaskField",
            "Filter",
            "DropHeaders",
            "InsertHeader",
            "InsertField",
            "Cast",
            "TimestampConverter",
            "SetSchemaMetadata");

    private MaskFinder() {}

    static List<Mask> find(TransformConfig config, String topic) {
        List<Step> steps =
                config.steps().stream().filter(step -> step.isFor(topic)).toList();
        List<Mask> masks = new ArrayList<>();
        for (int i = 0; i < steps.size(); i++) {
            masks.addAll(find(steps.get(i), steps.subList(0, i)));
        }
        return masks;
    }

    static List<Mask> find(Step step, List<Step> earlier) {
        Plugin transform = step.transform();
        String alias = transform.alias();
        Part part = part(transform);
        List<String> condition = condition(step, earlier);
        List<String> changes = earlierChanges(earlier);
        List<Mask> masks = new ArrayList<>();
        for (String name : named(transform)) {
            masks.add(new Mask(alias, part, name, null, condition, changes));
        }
        List<String> allowed = allowed(transform);
        if (allowed != null) {
            masks.add(new Mask(alias, part, alias, allowed, condition, changes));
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

    private static @Nullable List<String> allowed(Plugin transform) {
        return switch (transform.family()) {
            case "ReplaceField" -> transform.list("include").isEmpty() ? null : transform.list("include");
            case "ExtractField" -> transform.list("field");
            case "Filter", "ValueToKey" -> List.of();
            default -> null;
        };
    }

    /**
     * Returns the earlier transforms that rename or copy data. If one of them has a predicate, the transforms before
     * it that change headers are listed too, because a predicate can test a header.
     */
    private static List<String> earlierChanges(List<Step> earlier) {
        List<String> changes = new ArrayList<>();
        boolean headersCount = false;
        for (Step step : earlier.reversed()) {
            if (renamesOrCopies(step) || (headersCount && changesHeaders(step))) {
                changes.addFirst(effect(step));
                headersCount |= !predicate(step).isEmpty();
            }
        }
        return changes;
    }

    private static boolean changesHeaders(Step step) {
        return step.transform().family().contains("Header");
    }

    private static boolean renamesOrCopies(Step step) {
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
                        earlier.stream().filter(MaskFinder::changesHeaders).map(MaskFinder::effect))
                .toList();
    }

    /**
     * Describes a step's predicate. A predicate on the topic is ignored, because the steps have already been selected
     * by topic.
     */
    private static String predicate(Step step) {
        Plugin predicate = step.predicate();
        return predicate == null || step.topicPattern() != null
                ? ""
                : (step.negated() ? "not " : "") + predicate.effect();
    }

    /**
     * Describes what a step does. For a ReplaceField only the renames count, so that the user can exclude more fields
     * in it.
     */
    private static String effect(Step step) {
        Plugin transform = step.transform();
        return (transform.family().equals("ReplaceField")
                        ? transform.type() + transform.list("renames")
                        : transform.effect())
                + predicate(step);
    }
}
