package io.nificdc.api.destination;

/** Says what happens to the rows of one copy when the source deletes them. */
public record DeleteRule(Strategy strategy, OnTruncate onTruncate) {
    /** The row stays in the copy and is flagged as deleted. */
    public static final DeleteRule DEFAULT = new DeleteRule(Strategy.SOFT, OnTruncate.DELETE_ROWS);

    public enum Strategy {
        SOFT,
        /** The row is removed from the copy. */
        HARD
    }

    /** What happens to the copy's rows on TRUNCATE and DROP TABLE. */
    public enum OnTruncate {
        DELETE_ROWS,
        IGNORE
    }
}
