package io.nificdc.engine.runtime;

import io.nificdc.engine.state.ConnectorState;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Batches that count only once all of them are durable: a stretch of the log, or a snapshot chunk. */
public final class BatchGroup {
    private final Predicate<ConnectorState> wanted;
    private final Runnable whenDurable;
    /** The sender holds one count until it has sent everything. */
    private final AtomicInteger outstanding = new AtomicInteger(1);

    private volatile boolean lost;

    public BatchGroup(Predicate<ConnectorState> wanted, Runnable whenDurable) {
        this.wanted = wanted;
        this.whenDurable = whenDurable;
    }

    public boolean isWanted(ConnectorState state) {
        return !lost && wanted.test(state);
    }

    public boolean isDurable() {
        return outstanding.get() == 0;
    }

    public boolean isLost() {
        return lost;
    }

    void expectOne() {
        outstanding.incrementAndGet();
    }

    /** Called once for each batch that needs no more care, and once by the sender when it is done. */
    public void acknowledge() {
        if (outstanding.decrementAndGet() == 0) {
            whenDurable.run();
        }
    }

    public void lose() {
        lost = true;
    }
}
