package io.nificdc.api.destination;

import io.nificdc.api.error.TableException;
import io.nificdc.api.error.UnavailableException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A merge has timed out, run out of memory or broken down, as one of its size may every time. */
public final class MergeTooLargeException extends UnavailableException {
    private static final long serialVersionUID = 1L;

    private final @Nullable TableException suspect;

    public MergeTooLargeException(String message, @Nullable TableException suspect, @Nullable Throwable cause) {
        super(message);
        this.suspect = suspect;
        initCause(cause);
    }

    /** How to stop the table that is at fault, should the smallest merge keep failing. Empty if no table is. */
    public Optional<TableException> suspect() {
        return Optional.ofNullable(suspect);
    }
}
