package io.nificdc.api.destination;

/** What becomes of one table's rows that the source has deleted. */
public record DeleteRule(Strategy strategy, OnTruncate onTruncate) {
    public static final DeleteRule DEFAULT = new DeleteRule(Strategy.SOFT, OnTruncate.DELETE_ROWS);

    public enum Strategy {
        SOFT,
        HARD
    }

    /** For TRUNCATE and DROP TABLE. */
    public enum OnTruncate {
        DELETE_ROWS,
        IGNORE
    }
}
