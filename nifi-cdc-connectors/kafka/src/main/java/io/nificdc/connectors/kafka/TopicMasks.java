package io.nificdc.connectors.kafka;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.nificdc.api.support.SimilarNames;
import io.nificdc.api.topic.MaskException;
import io.nificdc.api.topic.Masks;
import io.nificdc.api.topic.RecordFormat;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** The masks that the parameter Kafka Transforms sets for one topic, and their comparison with earlier masks. */
final class TopicMasks implements Masks {

    private final TransformConfig config;
    private final String topic;
    private final List<Mask> masks;
    private final Sample sample;
    private final Transforms transforms;

    TopicMasks(TransformConfig config, String topic, Sample sample) {
        this.config = config;
        this.topic = topic;
        this.sample = sample;
        masks = MaskFinder.find(config, topic);
        transforms = new Transforms(config);
    }

    @Override
    public String lines() {
        return config.text();
    }

    @Override
    public List<String> descriptions() {
        return masks.stream().map(Mask::description).distinct().toList();
    }

    @Override
    public Map<String, Boolean> fieldsIn(RecordFormat.Entry entry) {
        Set<Mask> seen = transforms.seenIn(entry, masks);
        return masks.stream()
                .filter(mask -> mask.allowed() == null)
                .collect(toMap(Mask::description, seen::contains, Boolean::logicalOr));
    }

    /**
     * Only new releases count. A release that was already there together with a mask accepted an earlier change, so it
     * does not release that mask.
     */
    @Override
    public void requireCovers(String earlierLines) {
        TransformConfig earlier = TransformConfig.parse(earlierLines);
        Set<String> newlyReleased = new HashSet<>(config.released());
        newlyReleased.removeAll(earlier.released());
        List<Mask> lost = new ArrayList<>(unmatched(MaskFinder.find(earlier, topic), newlyReleased));
        lost.removeAll(correctedTypos(lost, earlier));
        if (lost.isEmpty()) {
            return;
        }
        String messagePrefix = "Kafka Transforms no longer keeps out "
                + lost.stream()
                        .map(mask -> describeLost(mask, newlyReleased))
                        .distinct()
                        .collect(joining("; "))
                + ". Put back the lines that _NIFI_CDC.TOPIC_TRANSFORMS has in the destination";
        List<Mask> releasedBefore = lost.stream()
                .filter(mask -> earlier.released().contains(mask.name()))
                .toList();
        if (releasedBefore.isEmpty()) {
            throw new MaskException(messagePrefix + ", or let it in with the line released=" + names(lost));
        }
        throw new MaskException(
                messagePrefix + ". A release that stood beside its mask does not count again. To let it in, take "
                        + names(releasedBefore)
                        + " out of released in those lines and start once. Then make your change with the line released="
                        + names(lost));
    }

    /** A release must name this topic here, because a plain release may have been added for the other topic. */
    @Override
    public void requireCoversTopic(String otherTopic, String earlierLines) {
        TransformConfig earlier = TransformConfig.parse(earlierLines);
        List<Mask> onlyOfOther = new ArrayList<>(MaskFinder.find(earlier, otherTopic));
        onlyOfOther.removeAll(MaskFinder.find(earlier, topic));
        String prefix = topic + ":";
        Set<String> released = config.released().stream()
                .filter(entry -> entry.startsWith(prefix))
                .map(entry -> entry.substring(prefix.length()))
                .collect(toSet());
        List<Mask> missing = unmatched(onlyOfOther, released);
        if (!missing.isEmpty()) {
            throw new MaskException("it shares its table with the topic " + otherTopic + ", whose transforms keep out "
                    + missing.stream().map(Mask::description).distinct().collect(joining("; "))
                    + ". Give this topic the same transforms in Kafka Transforms, or let it in with the line released="
                    + missing.stream()
                            .map(mask -> prefix + mask.name())
                            .distinct()
                            .collect(joining(",")));
        }
    }

    private List<Mask> unmatched(List<Mask> others, Set<String> released) {
        return others.stream()
                .filter(other -> !released.contains(other.name())
                        && masks.stream().noneMatch(mask -> mask.covers(other, released)))
                .toList();
    }

    /**
     * Returns the lost masks that a new mask with a similar name replaces. Two real fields can have similar names too,
     * so the topic must have records, and none of the newest may have a field with the old name.
     */
    private List<Mask> correctedTypos(List<Mask> lost, TransformConfig earlier) {
        List<Mask> before = MaskFinder.find(earlier, topic);
        List<Mask> added = masks.stream()
                .filter(mask -> before.stream().noneMatch(old -> old.covers(mask, Set.of())))
                .toList();
        List<Mask> typos = new ArrayList<>(lost);
        typos.removeIf(old -> added.stream().noneMatch(mask -> mask.mayCorrect(old)));
        if (typos.isEmpty()) {
            return typos;
        }
        Transforms earlierTransforms = new Transforms(earlier);
        int records = sample.read(entry -> typos.removeAll(earlierTransforms.seenIn(entry, typos)));
        return records == 0 ? List.of() : typos;
    }

    private String describeLost(Mask lost, Set<String> released) {
        return lost.description()
                + (masks.stream().anyMatch(mask -> mask.hasFieldsOf(lost, released))
                        ? " as before, since its predicate or a transform before it has changed"
                        : "");
    }

    private static String names(List<Mask> masks) {
        return masks.stream().map(Mask::name).distinct().collect(joining(","));
    }

    /** Throws {@link MaskException} if a mask's pattern matches no topic at all, and nearly matches this one. */
    void requireNoMisspeltPattern(Supplier<List<String>> allTopics) {
        for (TransformConfig.Step step : config.steps()) {
            String pattern = step.topicPattern();
            if (pattern == null || step.negated() || step.isFor(topic) || !resemblesTopic(pattern)) {
                continue;
            }
            List<Mask> missed = unmatched(MaskFinder.find(step, List.of()), config.released());
            if (!missed.isEmpty() && allTopics.get().stream().noneMatch(step::isFor)) {
                throw new MaskException("the transform " + step.transform().alias() + " is for the topics " + pattern
                        + ", and there is none: did you mean " + topic
                        + "? Fix the pattern in Kafka Transforms, or load this topic as it is with the line released="
                        + names(missed));
            }
        }
    }

    private boolean resemblesTopic(String pattern) {
        return SimilarNames.isNearMiss(pattern.replace("\\", ""), topic)
                || Pattern.compile(pattern, Pattern.CASE_INSENSITIVE)
                        .matcher(topic)
                        .find();
    }
}
