package io.nificdc.api.destination;

import io.nificdc.api.model.StoredColumns;
import io.nificdc.api.model.TableId;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Read-only queries about which source data a destination holds, and which privacy rules it remembers. */
public interface ReplicatedTables {
    /** Stands in for a destination that cannot be asked, and holds nothing. */
    ReplicatedTables NONE = new ReplicatedTables() {
        @Override
        public Map<TableId, Integer> ownedTables() {
            return Map.of();
        }

        @Override
        public Optional<String> storedRules() {
            return Optional.empty();
        }

        @Override
        public StoredColumns storedColumns(TableId table) {
            return StoredColumns.NONE;
        }

        @Override
        public List<String> storedFields(TableId table, List<String> paths) {
            return List.of();
        }
    };

    /**
     * Returns the source tables that have a copy here or were about to get one. Each maps to the number of the
     * generation that last set its columns, or to 0.
     */
    Map<TableId, Integer> ownedTables();

    /** Returns the JSON that was last given to {@link ControlStore#storeRules}, or empty if there is none. */
    Optional<String> storedRules();

    /** Returns the columns of a table that the copy and its archives hold. */
    StoredColumns storedColumns(TableId table);

    /**
     * Returns those of the given paths that some document in a collection's copy or archives has. If there are too
     * many documents to search, it also returns the paths that some document may have.
     */
    List<String> storedFields(TableId table, List<String> paths);
}
