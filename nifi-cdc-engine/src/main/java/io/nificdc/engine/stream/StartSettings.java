package io.nificdc.engine.stream;

import io.nificdc.engine.runtime.IngestionType;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.TablePhase;

/**
 * The operator's settings for where reading starts.
 *
 * @param from where in the log the tables without a snapshot begin
 * @param rereads whether the tables that replicate already replay the log along with the new ones
 */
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

    /**
     * Returns whether tables may still begin at the earliest position. The source must not discard any log until they
     * have.
     */
    boolean mayGoBack(ConnectorState state) {
        return from == From.EARLIEST
                && ingestion == IngestionType.INCREMENTAL
                && (state.tables().isEmpty()
                        || state.tablesIn(TablePhase.NEW).stream().anyMatch(ingestion::adopts));
    }
}
