package io.nificdc.core.protocol;

import static java.util.Objects.requireNonNull;

import io.nificdc.core.batch.Outlet;
import io.nificdc.core.destination.Destination;
import io.nificdc.core.model.Check;
import io.nificdc.core.model.Position;
import io.nificdc.core.model.ValueLimit;
import io.nificdc.core.rules.ColumnRules;
import io.nificdc.core.source.ChangeStream;
import io.nificdc.core.source.Source;
import io.nificdc.core.state.State;
import org.jspecify.annotations.Nullable;

/** Reads the log from the checkpoint into batches. Any trouble ends the epoch, and the next step begins a new one. */
public final class LogReader implements AutoCloseable {
    /** How long changes are collected before they are sent. */
    private static final long STRETCH_MILLIS = 200;

    private static final int MAX_PENDING_STRETCHES = 6;

    /**
     * What a reader works with.
     *
     * @param destination is asked only at DDL, for the table's definition and for a new journal
     */
    public record Settings(Source source, Destination destination, ColumnRules rules, ValueLimit limit) {}

    private final Node node;
    private final Source source;
    private final Settings settings;
    private @Nullable Epoch epoch;

    public LogReader(Node node, Settings settings) {
        this.node = node;
        this.source = settings.source;
        this.settings = settings;
    }

    /** Reads and sends one stretch of the log. Returns false if it has to wait for the writer instead. */
    public synchronized boolean step(Outlet outlet) {
        boolean whole = false;
        try {
            if (epoch == null || epoch.isOver(node.state().read())) {
                close();
                epoch = begin();
                epoch.collector.followRules(epoch.start);
            }
            boolean read = epoch.readStretch(outlet);
            whole = true;
            return read;
        } finally {
            if (!whole) {
                close();
            }
        }
    }

    private Epoch begin() {
        Check.requireAll(source.check());
        Position logEnd = source.now();
        return new Epoch(node.state().update(state -> state.nextEpoch(logEnd)));
    }

    /** Batches that are on their way still move the checkpoint. */
    @Override
    public synchronized void close() {
        if (epoch != null) {
            epoch.stream.close();
            epoch = null;
        }
    }

    private final class Epoch {
        private final State start;
        private final ChangeStream stream;
        private final ChangeCollector collector;
        private final Checkpointer checkpointer;
        private Position sent;

        Epoch(State start) {
            this.start = start;
            this.sent = requireNonNull(start.checkpoint());

            this.checkpointer = new Checkpointer(node.state(), start.epoch());
            this.stream = source.read(sent);
            Stretch stretch = new Stretch();
            this.collector = new ChangeCollector(
                    node.state(),
                    start,
                    stretch,
                    new DdlFollower(node.state(), settings, start, stretch, stream::lastCommit),
                    settings.limit);
        }

        boolean isOver(State state) {
            return state.epoch() != start.epoch() || checkpointer.hasLostBatch();
        }

        boolean readStretch(Outlet outlet) {
            checkpointer.advance();
            if (checkpointer.pendingStretches() >= MAX_PENDING_STRETCHES) {
                return false;
            }
            collector.follow(node.state().read());
            long began = node.clock().millis();
            long left = STRETCH_MILLIS;
            try {
                while (left > 0 && !collector.isFull() && stream.poll(collector, left)) {
                    left = STRETCH_MILLIS - Math.abs(node.clock().millis() - began);
                }
                send(outlet);
            } finally {
                collector.releaseMemory();
            }
            return true;
        }

        private void send(Outlet outlet) {
            Stretch.Content content = collector.drain();
            Position commit = stream.lastCommit();
            if (content.news().isEmpty() && !commit.isAfter(sent)) {
                return;
            }
            sent = commit;
            Delivery delivery = checkpointer.open(commit, content.news());
            content.batches().forEach(batch -> node.ledger().send(delivery, batch, outlet));
            delivery.settleOne();
        }
    }
}
