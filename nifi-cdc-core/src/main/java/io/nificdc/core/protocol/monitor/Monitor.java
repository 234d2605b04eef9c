package io.nificdc.core.protocol.monitor;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.nificdc.core.model.Counter;
import io.nificdc.core.model.Position;
import io.nificdc.core.model.Reporter;
import io.nificdc.core.model.TableId;
import io.nificdc.core.model.UnavailableException;
import io.nificdc.core.protocol.Node;
import io.nificdc.core.protocol.Pulse;
import io.nificdc.core.source.Source;
import io.nificdc.core.state.Phase;
import io.nificdc.core.state.State;
import io.nificdc.core.state.StreamState;
import io.nificdc.core.state.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Watches a connector from outside its reader, so that it also tells when that is stuck or stopped. */
public final class Monitor {
    public static final String HEALTH_KEY = "health";
    public static final String LAG_KEY = "lag.seconds";
    public static final String SILENCE_KEY = "source.silent.seconds";
    public static final String HEALTHY = "OK";

    /** Each source is asked for a heartbeat at least every ten seconds. */
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(60);

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(60);
    private static final Duration LEAST_RISKY_BACKLOG = Duration.ofSeconds(30);
    private static final Duration BETWEEN_RETENTION_CHECKS = Duration.ofMinutes(2);
    /** So that an idle connector's View State stays as it is. */
    private static final int COARSE_SECONDS = 10;

    private static final int MOST_PROBLEMS = 20;

    private final Node node;
    private final Source source;
    private final Instant startedAt;
    private final Lag unmerged = new Lag();
    private final Lag unread = new Lag();
    private final Map<TableId, Instant> waitingSince = new HashMap<>();

    private boolean wasBehind;
    private @Nullable Instant mergesFailSince;
    private Instant nextRetentionCheck = Instant.MIN;
    private Optional<String> retentionRisk = Optional.empty();

    public Monitor(Node node, Source source) {
        this.node = node;
        this.source = source;
        this.startedAt = node.clock().instant();
    }

    /** Counts what it sees, and returns it for View State. */
    public Map<String, String> look() {
        State state = node.state().read();
        Pulse pulse = node.lastPulse();
        Instant now = node.clock().instant();
        Duration silence = Duration.between(
                Collections.max(List.of(startedAt, requireNonNullElse(pulse.heardAt(), startedAt))), now);
        askSource(state, now);
        long lag = state.merged() == null ? 0 : unmerged.of(state.merged(), now).toSeconds();
        node.counts().add(Counter.LOOKS, 1);
        node.counts().add(Counter.LAG_SECONDS, lag);

        List<String> problems = new ArrayList<>();
        StreamState.Loss loss = state.stream().loss();
        if (loss != null) {
            node.counts().add(Counter.STREAM_FAILED, 1);
            problems.add("The stream has failed permanently. " + loss.explanation());
        } else if (silence.compareTo(LONGEST_SILENCE) > 0) {
            node.counts().add(Counter.STREAM_SILENT, 1);
            problems.add("Nothing has been read from the source for over a minute: "
                    + requireNonNullElse(pulse.trouble(), "the reader is stopped, or waits for Write Journal"));
        } else if (state.checkpoint() == null || state.tables().isEmpty()) {
            problems.add("No table replicates yet" + (pulse.trouble() == null ? "" : ": " + pulse.trouble()));
        }
        retentionRisk.ifPresent(risk -> {
            node.counts().add(Counter.RETENTION_AT_RISK, 1);
            problems.add(risk);
        });
        problemOfMerges(now).ifPresent(problem -> {
            node.counts().add(Counter.MERGES_FAILING, 1);
            problems.add("Merges have failed for over a minute: " + problem);
        });
        state.privacy().problems().forEach(problem -> {
            node.counts().add(Counter.PRIVACY_PROBLEMS, 1);
            problems.add(problem);
        });
        Set<TableId> waiting = state.tables().values().stream()
                .filter(table -> table.phase() == Phase.NEW || table.notes().obstacle() != null)
                .map(TableState::table)
                .filter(table -> !state.excludes(table))
                .collect(toSet());
        waitingSince.keySet().retainAll(waiting);
        waiting.forEach(table -> waitingSince.putIfAbsent(table, now));
        state.tables()
                .values()
                .forEach(table -> problemOf(table, now).ifPresent(problem -> {
                    node.counts().add(Counter.FAILED, table.table(), 1);
                    problems.add("Table " + table.table() + " is " + table.phase() + ": " + problem);
                }));
        return Map.of(
                HEALTH_KEY,
                problems.isEmpty()
                        ? HEALTHY
                        : problems.stream().limit(MOST_PROBLEMS).collect(joining("\n")),
                LAG_KEY,
                Long.toString(lag),
                SILENCE_KEY,
                Long.toString(Math.max(0, silence.toSeconds()) / COARSE_SECONDS * COARSE_SECONDS));
    }

    private Optional<String> problemOfMerges(Instant now) {
        String trouble = node.mergeTrouble().get();
        mergesFailSince = trouble == null ? null : requireNonNullElse(mergesFailSince, now);
        return mergesFailSince != null && now.isAfter(mergesFailSince.plus(LONGEST_WAIT))
                ? Optional.ofNullable(trouble)
                : Optional.empty();
    }

    /** A table that only passes through NEW on its way to a snapshot has none. */
    private Optional<String> problemOf(TableState table, Instant now) {
        boolean stuck = table.phase() == Phase.FAILED
                || (table.phase() == Phase.NEW && table.notes().obstacle() != null)
                || now.isAfter(waitingSince.getOrDefault(table.table(), now).plus(LONGEST_WAIT));
        return stuck ? Optional.ofNullable(table.notes().trouble()) : Optional.empty();
    }

    private void askSource(State state, Instant now) {
        Position checkpoint = state.checkpoint();
        if (checkpoint == null) {
            return;
        }
        try {
            Position end = source.glance();
            unmerged.note(end, now);
            unread.note(end, now);
            Duration behind = unread.of(checkpoint, now);
            boolean isBehind = behind.compareTo(LEAST_RISKY_BACKLOG) >= 0;
            // At the first look after a start, one new change on a long idle source seems as old as the last.
            boolean staysBehind = isBehind && wasBehind;
            wasBehind = isBehind;
            if (!staysBehind || state.stream().loss() != null) {
                retentionRisk = Optional.empty();
            } else if (!now.isBefore(nextRetentionCheck)) {
                nextRetentionCheck = now.plus(BETWEEN_RETENTION_CHECKS);
                retentionRisk = source.retentionRisk(checkpoint.inSource(), behind)
                        .map(why -> "The source may soon discard log that has not been read. The reader is "
                                + behind.toMinutes() + " min behind, and " + why);
                retentionRisk.ifPresent(risk -> node.reporter().report(Reporter.Level.WARNING, risk));
            }
        } catch (UnavailableException toldByTheReader) {
            // Its silence is counted, and the changes that were seen before go on ageing.
        }
    }
}
