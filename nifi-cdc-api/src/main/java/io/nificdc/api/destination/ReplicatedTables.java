package io.nificdc.api.destination;

import io.nificdc.api.model.StoredColumns;
import io.nificdc.api.model.TableId;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a destination holds of the source's tables, and what it remembers keeping out of them. Asking changes nothing. */
public interface ReplicatedTables {
    /** For a destination that is not at hand. */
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

    /** The source tables that have, or were about to get, a table here. Each has the number of the generation that last shaped it, or 0. */
    Map<TableId, Integer> ownedTables();

    /** The privacy rules as JSON, as the engine last stored them. Empty if there are none. */
    Optional<String> storedRules();

    StoredColumns storedColumns(TableId table);

    /** Those of the paths that some document in a collection's copy or archives has, or may have if there are too many to read. */
    List<String> storedFields(TableId table, List<String> paths);
}
