package io.nificdc.engine.batch;

/** Carries batches to a writer on this node. It may lose, repeat or reorder them. */
@FunctionalInterface
public interface BatchSink {
    void send(String batchId, BatchEncoder batch);
}
