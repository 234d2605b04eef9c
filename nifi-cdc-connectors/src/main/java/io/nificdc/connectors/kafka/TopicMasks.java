package io.nificdc.connectors.kafka;

import static java.util.stream.Collectors.joining;

import io.nificdc.core.rules.Spelling;
import io.nificdc.core.topic.MaskException;
import io.nificdc.core.topic.Masks;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** The masks that Kafka Transforms has for one topic, and how they compare with earlier ones. */
final class TopicMasks implements Masks {
    private final TransformLines lines;
    private final String topic;
    private final List<Mask> masks;

    TopicMasks(TransformLines lines, String topic) {
        this.lines = lines;
        this.topic = topic;
        masks = Mask.of(lines, topic);
    }

    @Override
    public String lines() {
        return lines.text();
    }

    @Override
    public List<String> descriptions() {
        return masks.stream().map(Mask::description).distinct().toList();
    }

    @Override
    public void requireAllOf(String earlierLines) {
        List<Mask> lost = unmatched(Mask.of(TransformLines.parse(earlierLines), topic));
        if (!lost.isEmpty()) {
            throw new MaskException("Kafka Transforms no longer keeps out "
                    + lost.stream().map(this::describeLost).distinct().collect(joining("; "))
                    + ". Put back the lines that _NIFI_CDC.TOPIC_TRANSFORMS has in the destination, or let it in with the line released="
                    + names(lost));
        }
    }

    private List<Mask> unmatched(List<Mask> others) {
        return others.stream()
                .filter(other -> !lines.released().contains(other.name())
                        && masks.stream().noneMatch(mask -> mask.covers(other, lines.released())))
                .toList();
    }

    private String describeLost(Mask lost) {
        return lost.description()
                + (masks.stream().anyMatch(mask -> mask.namesAllOf(lost, lines.released()))
                        ? " as before, since its predicate or a transform before it has changed"
                        : "");
    }

    private static String names(List<Mask> masks) {
        return masks.stream().map(Mask::name).distinct().collect(joining(","));
    }

    /** Throws {@link MaskException} if a mask's pattern matches no topic at all, and nearly matches this one. */
    void requireNoMisspeltPattern(Supplier<List<String>> allTopics) {
        for (TransformLines.Step step : lines.steps()) {
            String pattern = step.topicPattern();
            if (pattern == null || step.negated() || step.isFor(topic) || !resemblesTopic(pattern)) {
                continue;
            }
            List<Mask> missed = unmatched(Mask.of(step, List.of()));
            if (!missed.isEmpty() && allTopics.get().stream().noneMatch(step::isFor)) {
                throw new MaskException("the transform " + step.transform().alias() + " is for the topics " + pattern
                        + ", and there is none: did you mean " + topic
                        + "? Mend the pattern in Kafka Transforms, or load this topic as it is with the line released="
                        + names(missed));
            }
        }
    }

    private boolean resemblesTopic(String pattern) {
        return Spelling.isNearMiss(pattern.replace("\\", ""), topic)
                || Pattern.compile(pattern, Pattern.CASE_INSENSITIVE)
                        .matcher(topic)
                        .find();
    }
}
