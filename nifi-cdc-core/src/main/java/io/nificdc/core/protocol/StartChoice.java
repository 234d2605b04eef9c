package io.nificdc.core.protocol;

/** Where tables without a snapshot begin in the log, and which others go back there with them. */
public record StartChoice(IngestionType ingestion, From from, Rereads rereads) {
    public static final StartChoice DEFAULT = new StartChoice(IngestionType.FULL, From.LATEST, Rereads.NEW);

    public enum From {
        LATEST,
        EARLIEST
    }

    public enum Rereads {
        NEW,
        ANY_ACTIVE
    }
}
