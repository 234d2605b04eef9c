package io.nificdc.core.batch;

/** Carries batches to a writer on this node. It may lose, repeat or reorder them. */
@FunctionalInterface
public interface Outlet {
    /** A reader sends its rows once they pass this many bytes. */
    int BATCH_BYTES = 8 * 1024 * 1024;

    void send(String batchId, BatchEncoder batch);
}
