package io.nificdc.api.destination;

import io.nificdc.api.error.TableException;
import io.nificdc.api.error.UnavailableException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A merge has timed out, run out of memory or hit an internal error. A merge of the same size may fail every time, so
 * the engine retries with a smaller one.
 */
public final class MergeTooLargeException extends UnavailableException {
    private static final long serialVersionUID = 1L;

    private final @Nullable TableException suspect;

    public MergeTooLargeException(String message, @Nullable TableException suspect, @Nullable Throwable cause) {
        super(message);
        this.suspect = suspect;
        initCause(cause);
    }

    /**
     * Returns the error with which to stop a table if even the smallest merge keeps failing, or empty if no single
     * table is at fault.
     */
    public Optional<TableException> suspect() {
        return Optional.ofNullable(suspect);
    }
}
