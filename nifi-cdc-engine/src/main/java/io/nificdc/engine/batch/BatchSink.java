package io.nificdc.engine.batch;

/** Carries batches to a writer on this node. The protocol tolerates a sink that loses, repeats or reorders them. */
@FunctionalInterface
public interface BatchSink {
    void send(String batchId, BatchEncoder batch);
}
