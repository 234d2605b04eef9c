package io.nificdc.core.batch;

/** Carries batches to a writer on this node. It may lose, repeat or reorder them. */
@FunctionalInterface
public interface Outlet {
    void send(String batchId, BatchEncoder batch);
}
