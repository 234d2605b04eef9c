package io.nificdc.api.destination;

/** Stands for rows that the destination has been sent. Several can be on their way at once. */
@FunctionalInterface
public interface PendingWrite {
    PendingWrite DURABLE = () -> {};

    /** Returns once the rows are durable, or throws as {@link Destination#append} does. To be called once. */
    void awaitDurable();
}
