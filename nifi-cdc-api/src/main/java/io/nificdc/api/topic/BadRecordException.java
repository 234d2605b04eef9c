package io.nificdc.api.topic;

import static java.util.Objects.requireNonNull;

/**
 * Thrown for a record that can never be loaded with the current settings. The reason contains none of the record's
 * values.
 */
public final class BadRecordException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public BadRecordException(String reason) {
        super(reason, null, false, false);
    }

    public String reason() {
        return requireNonNull(getMessage());
    }
}
