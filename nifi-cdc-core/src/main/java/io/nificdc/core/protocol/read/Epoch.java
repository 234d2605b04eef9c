package io.nificdc.core.protocol.read;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.nificdc.core.batch.Outlet;
import io.nificdc.core.model.ColumnChoice;
import io.nificdc.core.model.Position;
import io.nificdc.core.model.TableId;
import io.nificdc.core.protocol.Delivery;
import io.nificdc.core.protocol.Node;
import io.nificdc.core.rules.ColumnRules;
import io.nificdc.core.source.ChangeStream;
import io.nificdc.core.state.Phase;
import io.nificdc.core.state.State;
import io.nificdc.core.state.TableState;
import java.util.List;
import java.util.Map;

/** One reader's pass over the log, from the checkpoint until it is fenced or meets trouble. */
final class Epoch implements AutoCloseable {
    /** How long changes are collected before they are sent. */
    private static final long SHORTEST_STRETCH_MILLIS = 200;

    private static final long LONGEST_STRETCH_MILLIS = 1000;

    /** Each table's batch costs a FlowFile and a commit however small it is, so a stretch with many lasts longer. */
    private static final long MILLIS_PER_BATCH = 50;

    private static final int MAX_PENDING_STRETCHES = 6;

    enum Outcome {
        /** The writer has too much to do already, or the epoch is over. */
        HELD_BACK,
        SILENCE,
        /** The source has sent something, which may be no more than its greeting. */
        HEARD,
        /** It has sent a commit, or has said that there is nothing more. */
        ADVANCED
    }

    private final Node node;
    private final State start;
    private final ChangeStream stream;
    private final ChangeCollector collector;
    private final Checkpointer checkpointer;
    private final StartChoice startChoice;
    private final HiddenParents hiddenParents;
    private Position sent;
    private boolean hasOutdatedKeys;

    Epoch(Node node, LogReader.Settings settings, State start) {
        this.node = node;
        this.start = start;
        this.startChoice = settings.start();
        this.hiddenParents = new HiddenParents(node, settings.source());
        this.sent = requireNonNull(start.checkpoint());
        this.checkpointer = new Checkpointer(node, start.epoch());
        ColumnRules rules = settings.rules().plus(start.privacy().remembered());
        this.stream = settings.source().read(sent.inSource(), followed(start, rules));
        Stretch stretch = new Stretch();
        this.collector = new ChangeCollector(
                node,
                start,
                stretch,
                new DdlFollower(node.state(), settings, rules, start, stretch, this::lastCommit),
                settings.limit().with(settings.destination().valueRange()));
    }

    /** A table that has never started is left out, since a slip in its name might call for more rights. */
    private static Map<TableId, List<String>> followed(State state, ColumnRules rules) {
        return state.tables().values().stream()
                .filter(table ->
                        table.phase() != Phase.NEW || table.generation().number() > 0)
                .collect(toMap(
                        TableState::table,
                        table -> ColumnChoice.outermost(rules.of(table.table()).excludedFields(table.choice()))));
    }

    /** To be called before the first stretch. */
    void followRules() {
        collector.followRules(start);
    }

    boolean isOver(State state) {
        return state.epoch() != start.epoch() || checkpointer.hasLostBatch() || hasOutdatedKeys;
    }

    boolean hasCaughtUp(State state) {
        return stream.isDrained() && !sent.isAfter(state.checkpoint());
    }

    Map<String, String> facts() {
        return stream.facts();
    }

    Outcome readStretch(Outlet outlet) {
        checkpointer.advance();
        State state = node.state().read();
        if (state.epoch() == start.epoch() && !startChoice.mayGoBack(state)) {
            node.durable()
                    .upTo(requireNonNull(state.checkpoint()))
                    .ifPresent(durable -> stream.release(durable.inSource()));
        }
        stream.keepAlive();
        hasOutdatedKeys |= hiddenParents.noticeChangedGrants(state);
        if (hasOutdatedKeys || checkpointer.pendingStretches() >= MAX_PENDING_STRETCHES) {
            return Outcome.HELD_BACK;
        }
        collector.follow(state);
        long began = node.clock().millis();
        long left = SHORTEST_STRETCH_MILLIS;
        boolean heard = false;
        try {
            while (left > 0 && !collector.isFull() && stream.poll(collector, left)) {
                heard = true;
                left = stretchMillis() - Math.abs(node.clock().millis() - began);
            }
            Position commit = lastCommit();
            boolean advanced = commit.isAfter(sent) || stream.isDrained();
            send(commit, outlet);
            return !heard ? Outcome.SILENCE : advanced ? Outcome.ADVANCED : Outcome.HEARD;
        } finally {
            collector.releaseMemory();
        }
    }

    private long stretchMillis() {
        return Math.clamp(
                MILLIS_PER_BATCH * collector.changedTables(), SHORTEST_STRETCH_MILLIS, LONGEST_STRETCH_MILLIS);
    }

    private Position lastCommit() {
        return stream.lastCommit().on(start.timeline());
    }

    private void send(Position commit, Outlet outlet) {
        Stretch.Content content = collector.drain();
        boolean hasNewLandmarks =
                commit.offset() == sent.offset() && !commit.landmarks().equals(sent.landmarks());
        if (content.news().isEmpty() && !commit.isAfter(sent) && !hasNewLandmarks) {
            return;
        }
        sent = commit;
        Delivery delivery = checkpointer.open(commit, content);
        content.batches().forEach(batch -> node.ledger().send(delivery, batch, outlet));
        delivery.settleOne();
    }

    @Override
    public void close() {
        stream.close();
    }
}
