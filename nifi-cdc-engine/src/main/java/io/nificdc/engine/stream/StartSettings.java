package io.nificdc.engine.stream;

import io.nificdc.engine.runtime.IngestionType;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.TablePhase;

/** Where tables without a snapshot begin in the log, and which others go back there with them. */
public record StartSettings(IngestionType ingestion, From from, Rereads rereads) {
    public static final StartSettings DEFAULT = new StartSettings(IngestionType.FULL, From.LATEST, Rereads.NEW);

    public enum From {
        LATEST,
        EARLIEST
    }

    public enum Rereads {
        NEW,
        ANY_ACTIVE
    }

    /** Whether tables are yet to begin at the earliest position, which must not move meanwhile. */
    boolean mayGoBack(ConnectorState state) {
        return from == From.EARLIEST
                && ingestion == IngestionType.INCREMENTAL
                && (state.tables().isEmpty()
                        || state.tablesIn(TablePhase.NEW).stream().anyMatch(ingestion::adopts));
    }
}
