package io.nificdc.connectors.sql.merge;

import java.sql.SQLException;

import io.nificdc.api.model.TableId;


/** A journal lacks changes that it is known to have been sent. The changes may only not be visible yet. */
final class IncompleteJournalException extends SQLException {
    private static final long serialVersionUID = 1L;

    IncompleteJournalException(TableId journal) {
        super(journal + " lacks changes that were written to it");
    }
}
