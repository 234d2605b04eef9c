package io.nificdc.api.source;

import io.nificdc.api.model.Position;
import java.util.Map;

/** An open log. It belongs to one thread at a time. */
public interface ChangeStream extends AutoCloseable {
    /** Passes a small piece of the log to the sink. Returns false if none came in time. May throw {@link DamagedLogException}. */
    boolean poll(ChangeSink sink, long waitMillis);

    /** The latest position before which every change has been passed on. */
    Position lastCommit();

    /** Whether the last thing that the source said was that it has nothing more. */
    boolean isDrained();

    /** Says that the log up to here will not be asked for again. */
    default void release(Position checkpoint) {}

    /** It is called often, also while nothing is polled. */
    default void keepAlive() {}

    /** What else the reader's View State is to show. */
    default Map<String, String> facts() {
        return Map.of();
    }

    @Override
    void close();
}
