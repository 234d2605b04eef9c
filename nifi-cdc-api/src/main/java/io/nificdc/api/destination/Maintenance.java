package io.nificdc.api.destination;

/** For a destination that needs upkeep which would hold a merge up. */
public interface Maintenance {
    /** Is called after each merge, when the next one is furthest off. */
    void run();
}
