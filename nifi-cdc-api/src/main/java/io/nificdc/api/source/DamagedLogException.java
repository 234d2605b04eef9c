package io.nificdc.api.source;

/** The log exists, but a part of it is corrupt or otherwise unreadable, and the source cannot get past that part. */
public final class DamagedLogException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public DamagedLogException(String message) {
        super(message);
    }

    public DamagedLogException(String message, Throwable cause) {
        super(message, cause);
    }
}
