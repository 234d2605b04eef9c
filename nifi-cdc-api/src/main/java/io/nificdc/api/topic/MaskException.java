package io.nificdc.api.topic;

import static java.util.Objects.requireNonNull;

/**
 * Thrown when loading would expose data that a mask kept out, or was probably meant to keep out. The topic is not
 * loaded until the settings change. The reason contains no record values.
 */
public final class MaskException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public MaskException(String reason) {
        super(reason, null, false, false);
    }

    public String reason() {
        return requireNonNull(getMessage());
    }
}
