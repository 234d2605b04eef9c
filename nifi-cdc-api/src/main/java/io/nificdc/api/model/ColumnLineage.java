package io.nificdc.api.model;

import static java.util.stream.Collectors.toMap;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A table's columns after DDL.
 *
 * @param formerNames what each was called before. New columns have no entry
 */
public record ColumnLineage(List<String> names, Map<String, String> formerNames) {
    public static ColumnLineage unchanged(List<String> names) {
        return new ColumnLineage(names, names.stream().collect(toMap(name -> name, name -> name)));
    }

    /** Empty if the column has been dropped. */
    public Optional<String> presentName(String formerName) {
        return names.stream()
                .filter(name -> formerName.equals(formerNames.get(name)))
                .findAny();
    }
}
