package io.nificdc.api.model;

import java.util.List;

/**
 * The columns that a destination holds of one source table. It may have changed the letter case of their names.
 *
 * @param published those that the copy was last given, in the source's order
 * @param key that of the copy
 * @param names all of which the copy or an archive has values, dropped ones too
 */
public record StoredColumns(List<String> published, List<String> key, List<String> names) {
    public static final StoredColumns NONE = new StoredColumns(List.of(), List.of(), List.of());
}
