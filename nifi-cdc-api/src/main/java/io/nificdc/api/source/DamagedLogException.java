package io.nificdc.api.source;

/** The log is there, but the source cannot get past a part of it. */
public final class DamagedLogException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public DamagedLogException(String message, Throwable cause) {
        super(message, cause);
    }
}
