package io.nificdc.api.model;

import static java.util.stream.Collectors.toMap;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A table's columns after DDL, and where they came from.
 *
 * @param formerNames maps each column to its name before the DDL. New columns have no entry
 */
public record ColumnLineage(List<String> names, Map<String, String> formerNames) {
    public static ColumnLineage unchanged(List<String> names) {
        return new ColumnLineage(names, names.stream().collect(toMap(name -> name, name -> name)));
    }

    /** Returns a column's name after the DDL, or empty if the column has been dropped. */
    public Optional<String> presentName(String formerName) {
        return names.stream()
                .filter(name -> formerName.equals(formerNames.get(name)))
                .findAny();
    }
}
