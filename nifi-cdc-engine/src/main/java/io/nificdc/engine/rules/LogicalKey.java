package io.nificdc.engine.rules;

import io.nificdc.api.model.ColumnSelection;
import java.util.List;

/** A table's entry in Table Key Configuration JSON. It has no names if the table uses its own key. */
record LogicalKey(List<String> names) {
    /**
     * Returns the key's columns among a table's current columns. The key follows renamed columns for as long as the
     * entry itself is unchanged.
     */
    List<String> among(List<String> columns, ColumnSelection earlier) {
        List<String> named = names.stream()
                .map(name -> columns.stream()
                        .filter(column -> ColumnSelection.isSame(name, column))
                        .findFirst()
                        .orElse(name))
                .toList();
        // The first stored format did not record the entry's names.
        boolean isSameEntry = earlier.namedKey().isEmpty()
                ? earlier.key().size() == names.size() && !columns.containsAll(named)
                : earlier.namedKey().equals(names);
        return isSameEntry && columns.containsAll(earlier.key()) ? earlier.key() : named;
    }
}
