package io.nificdc.api.error;

/**
 * A transient error, which ends by itself or once an operator has fixed its cause. The engine retries, and no table
 * fails. The message is shown to the operator, so it must hold no secret and no row value.
 */
public class UnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UnavailableException(String message) {
        super(message);
    }

    public UnavailableException(String message, Throwable cause) {
        super(message, cause);
    }
}
