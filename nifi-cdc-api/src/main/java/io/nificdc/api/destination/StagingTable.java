package io.nificdc.api.destination;

import io.nificdc.api.model.Generation;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;

/**
 * A generation's journal or load table.
 *
 * @param schema the schema of the staged rows: see {@link TableSchema#journal} and {@link TableSchema#load}
 */
public record StagingTable(Generation generation, Role role, TableSchema schema) {
    public enum Role {
        /** The rows of a snapshot. */
        LOAD,
        /** Changes from the log. */
        JOURNAL,
        /** Scanned rows for a comparison. They take the route of a snapshot's rows, but are stored in the journal. */
        COMPARISON;

        /** Returns the role of the writer that stores these rows. */
        public Role route() {
            return this == COMPARISON ? LOAD : this;
        }

        /** Returns the role of the table that holds these rows. */
        public Role table() {
            return this == COMPARISON ? JOURNAL : this;
        }
    }

    public TableId source() {
        return generation.table();
    }
}
