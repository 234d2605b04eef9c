package io.nificdc.api.source;

import io.nificdc.api.model.Position;
import java.util.Map;

/** A log that is open for reading. Only one thread uses a stream at a time. */
public interface ChangeStream extends AutoCloseable {
    /**
     * Passes a small part of the log to the sink. Returns false if nothing arrived within the waiting time.
     *
     * @throws DamagedLogException if the source cannot get past a part of the log
     */
    boolean poll(ChangeSink sink, long waitMillis);

    /** Returns the latest position up to which every change has been passed to the sink. */
    Position lastCommit();

    /** Returns true if the source's last answer was that it has no more changes. */
    boolean isDrained();

    /** Tells the source that the log up to this position will not be asked for again, so it may be discarded. */
    default void release(Position checkpoint) {}

    /** Keeps the connection from timing out. The engine calls this often, also while it does not poll. */
    default void keepAlive() {}

    /** Returns additional entries for the View State of the processor that reads the log. */
    default Map<String, String> viewStateEntries() {
        return Map.of();
    }

    @Override
    void close();
}
