package io.nificdc.api.topic;

import java.util.List;

/** The gaps of one partition in one table. The destination holds them, since the broker soon shows no trace of some. */
public interface GapStore {
    /** Both those that are accepted and those that are not. */
    List<OffsetGap> all();

    /** Returns once the gap, or that it is accepted, is durable. */
    void remember(OffsetGap gap);
}
