package io.nificdc.api.error;

/** Trouble that passes, by itself or once an operator has mended it. It is retried and fails no table. */
public class UnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UnavailableException(String message) {
        super(message);
    }

    public UnavailableException(String message, Throwable cause) {
        super(message, cause);
    }
}
