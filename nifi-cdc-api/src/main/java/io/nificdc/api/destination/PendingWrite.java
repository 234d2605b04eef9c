package io.nificdc.api.destination;

/** A write that has been sent to the destination but may not be durable yet. Several can be pending at once. */
@FunctionalInterface
public interface PendingWrite {
    /** A write that was durable when {@link Staging#append} returned. */
    PendingWrite DURABLE = () -> {};

    /** Waits until the rows are durable, or throws as {@link Staging#append} does. It must be called only once. */
    void awaitDurable();
}
