package io.nificdc.api.destination;

import io.nificdc.api.model.Generation;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;

/** A generation's journal or load table. {@code schema} is that of its rows. */
public record StagingTable(Generation generation, Role role, TableSchema schema) {
    public enum Role {
        LOAD,
        JOURNAL,
        /** Rows to compare the table with. They travel as a snapshot's do, and lie in the journal. */
        COMPARISON;

        public Role route() {
            return this == COMPARISON ? LOAD : this;
        }

        public Role table() {
            return this == COMPARISON ? JOURNAL : this;
        }
    }

    public TableId source() {
        return generation.table();
    }
}
