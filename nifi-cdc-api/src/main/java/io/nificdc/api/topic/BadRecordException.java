package io.nificdc.api.topic;

import static java.util.Objects.requireNonNull;

/** A record that can never be loaded as the settings stand. The reason holds none of its values. */
public final class BadRecordException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public BadRecordException(String reason) {
        super(reason, null, false, false);
    }

    public String reason() {
        return requireNonNull(getMessage());
    }
}
