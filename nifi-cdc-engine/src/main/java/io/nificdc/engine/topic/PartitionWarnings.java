package io.nificdc.engine.topic;

import io.nificdc.api.health.AcceptedConditions;
import io.nificdc.api.health.Condition;
import io.nificdc.api.health.Reporter;
import io.nificdc.api.model.TableId;
import io.nificdc.api.topic.OffsetGap;
import io.nificdc.api.topic.Partition;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Collects warnings about records that partitions have lost or sent to the dead-letter topic. Each warning is
 * reported, stays in this node's View State, and is stored in the destination as a gap that is already accepted. This
 * class is thread-safe.
 */
final class PartitionWarnings {
    private static final String WARNING = " warning";
    private static final String DEAD_LETTERS = " dead letters";
    private static final String EMPTIED = "emptied";
    private static final String REJECTED = "rejected";
    private static final String SEPARATOR = " | ";
    private static final int MAX_ENTRY_LENGTH = 2000;
    private static final Duration DEAD_LETTER_REPORT_INTERVAL = Duration.ofMinutes(1);

    private final Reporter reporter;
    private final InstantSource clock;
    private final Map<String, String> entries = new TreeMap<>();
    private Instant nextDeadLetterReport = Instant.MIN;

    PartitionWarnings(Map<String, String> previousViewState, Reporter reporter, InstantSource clock) {
        this.reporter = reporter;
        this.clock = clock;
        entries.putAll(previousViewState);
        entries.keySet().removeIf(key -> !key.endsWith(WARNING) && !key.endsWith(DEAD_LETTERS));
    }

    synchronized void add(Partition partition, String warning) {
        String earlier = entries.get(partition + WARNING);
        if (earlier == null || !earlier.contains(warning)) {
            reporter.report(Reporter.Level.ERROR, "Partition " + partition + ": " + warning);
            String all = clock.instant().truncatedTo(ChronoUnit.SECONDS) + " " + warning
                    + (earlier == null ? "" : SEPARATOR + earlier);
            entries.put(partition + WARNING, all.substring(0, Math.min(all.length(), MAX_ENTRY_LENGTH)));
        }
    }

    synchronized void countDeadLetter(Partition partition, long offset, String reason) {
        entries.merge(partition + DEAD_LETTERS, "1", (count, one) -> Long.toString(Long.parseLong(count) + 1));
        if (clock.instant().isAfter(nextDeadLetterReport)) {
            nextDeadLetterReport = clock.instant().plus(DEAD_LETTER_REPORT_INTERVAL);
            reporter.report(
                    Reporter.Level.WARNING,
                    "Partition " + partition + ": the record at offset " + offset + " went to the dead-letter topic: "
                            + reason);
        }
    }

    /**
     * Returns this node's warnings for a partition as gaps, so that the destination can store them for other nodes.
     */
    synchronized List<OffsetGap> asGaps(Partition partition, String topicId, TableId table) {
        List<OffsetGap> gaps = new ArrayList<>();
        if (entries.containsKey(partition + WARNING)) {
            gaps.add(OffsetGap.of(
                            partition,
                            topicId,
                            EMPTIED,
                            "Records of " + partition + " may be missing: " + entries.get(partition + WARNING))
                    .accept());
        }
        if (entries.containsKey(partition + DEAD_LETTERS)) {
            gaps.add(OffsetGap.of(
                            partition,
                            topicId,
                            REJECTED,
                            "Records of " + partition + " are in the dead-letter topic, and not in " + table)
                    .accept());
        }
        return gaps;
    }

    static boolean isWarning(OffsetGap gap) {
        return gap.kind().equals(EMPTIED) || gap.kind().equals(REJECTED);
    }

    /**
     * Returns a partition's warnings as conditions. This node's own warnings are included, because the destination may
     * be unable to store them.
     */
    List<Condition> conditions(PartitionStatus status) {
        TableId table = status.table();
        Map<String, String> reasons = new TreeMap<>();
        Stream.concat(
                        status.acceptedGaps().stream().filter(PartitionWarnings::isWarning),
                        asGaps(status.partition(), "", table).stream())
                .forEach(gap -> reasons.put(gap.kind(), gap.reason()));
        return reasons.values().stream()
                .map(reason -> Condition.of(
                        Condition.Kind.PARTIAL,
                        table,
                        reason + ". " + AcceptedConditions.advice(Condition.Kind.PARTIAL, table)))
                .toList();
    }

    synchronized Map<String, String> entries() {
        return new TreeMap<>(entries);
    }
}
