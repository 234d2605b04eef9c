package io.nificdc.api.topic;

import java.util.List;

/**
 * Stores the gaps of one partition in one table. Gaps are kept in the destination, because the broker soon shows no
 * trace of some of them.
 */
public interface GapStore {
    /** Returns all gaps, whether they have been accepted or not. */
    List<OffsetGap> all();

    /** Stores a new gap or the acceptance of a known one, and returns once that is durable. */
    void remember(OffsetGap gap);
}
