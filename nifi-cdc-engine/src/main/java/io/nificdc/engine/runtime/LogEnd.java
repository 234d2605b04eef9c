package io.nificdc.engine.runtime;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Position;
import io.nificdc.api.source.Source;
import io.nificdc.engine.state.ConnectorState;

/**
 * Asks the source where its log ends, and converts that to the state's timeline so that the offsets can be compared.
 */
public final class LogEnd {
    private LogEnd() {}

    /**
     * Returns the end of the log, or throws if the source now has another log, because only the reader may follow it
     * there. The state must have been read before this call.
     */
    public static Position of(Source source, ConnectorState state) {
        Position end = source.log().end();
        requireServer(source, end.timeline().server(), state);
        Position placed = end.on(state.timeline());
        if (requireNonNull(state.checkpoint()).isAfter(placed)) {
            throw new UnavailableException("The log of " + source.uri()
                    + " ends before the checkpoint. The reader's View State says how to go on");
        }
        return placed;
    }

    public static void requireServer(Source source, String server, ConnectorState state) {
        if (!server.equals(state.timeline().server())) {
            throw new UnavailableException(source.uri() + " leads to server " + server + ", but the log is that of "
                    + state.timeline().server() + ". The reader has yet to follow");
        }
    }
}
