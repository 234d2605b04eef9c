package io.nificdc.api.destination;

/** The optional part of a destination that needs upkeep which would delay a merge if it ran during one. */
public interface Maintenance {
    /** Does the upkeep. The engine calls it right after each merge, when the next merge is furthest away. */
    void run();
}
