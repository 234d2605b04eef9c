package io.nificdc.engine.runtime;

import io.nificdc.engine.state.ConnectorState;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/**
 * Batches that take effect together, once all of them are durable: those of one buffer of the log, or of one chunk of
 * a scan.
 */
public final class BatchGroup {
    private final Predicate<ConnectorState> wanted;
    private final Runnable whenDurable;
    /** Starts at one for the sender, so that the group cannot become durable before all its batches are sent. */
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

    /**
     * Call this once for each batch that is stored or no longer needed, and once when the sender has sent them all.
     */
    public void acknowledge() {
        if (outstanding.decrementAndGet() == 0) {
            whenDurable.run();
        }
    }

    public void lose() {
        lost = true;
    }
}
