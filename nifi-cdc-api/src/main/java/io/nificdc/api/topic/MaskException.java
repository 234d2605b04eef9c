package io.nificdc.api.topic;

import static java.util.Objects.requireNonNull;

/** Loading would let in what a mask kept out, or may have been meant to. The topic waits for other settings. The reason holds no value. */
public final class MaskException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public MaskException(String reason) {
        super(reason, null, false, false);
    }

    public String reason() {
        return requireNonNull(getMessage());
    }
}
