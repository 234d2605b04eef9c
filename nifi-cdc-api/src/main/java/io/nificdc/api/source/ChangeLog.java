package io.nificdc.api.source;

import io.nificdc.api.model.Position;
import io.nificdc.api.model.SuspectedDrift;
import io.nificdc.api.model.TableId;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A source's log of changes. It knows only its own offsets, not those of later timelines. */
public interface ChangeLog {
    /** The end of the log. Every change that a query has seen is at or before it. */
    Position end();

    /** Near the end of the log, for those who only watch. Asking writes nothing to it. */
    default Position approximateEnd() {
        return end();
    }

    /** Where a new connector begins. A source that keeps its log for each reader keeps it for this one from there on. */
    Position begin(String installation);

    /**
     * Opens the log after a position.
     *
     * @param tables those that it must tell of, each with its excluded fields. It may tell of others too
     */
    ChangeStream open(Position from, Map<TableId, List<String>> tables);

    /** Whether the log goes on after a position, here or on the server that has taken its place. */
    LogContinuity trace(Position from);

    /** Where a connector can go on instead. Throws {@link IllegalArgumentException}, with a message for the user, if there is no such position. */
    Position locate(StartPoint place, Position checkpoint);

    /** Asked while the checks fail: whether the fault lets tables change with nothing in the log after a position. */
    default Optional<SuspectedDrift> unloggedChanges(Position checkpoint) {
        return Optional.empty();
    }
}
