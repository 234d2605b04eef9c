package io.nificdc.connectors.sql.merge;

import io.nificdc.api.model.TableId;
import java.sql.SQLException;

/** A journal lacks changes that it is known to have been sent. The changes may be lost, or only not visible yet. */
final class IncompleteJournalException extends SQLException {
    private static final long serialVersionUID = 1L;

    IncompleteJournalException(TableId journal) {
        super(journal + " lacks changes that were written to it");
    }
}
