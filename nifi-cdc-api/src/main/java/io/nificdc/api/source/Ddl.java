package io.nificdc.api.source;

import io.nificdc.api.model.ColumnLineage;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.SourceTableSchema;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a statement in the log does to a table. */
public sealed interface Ddl {
    /** It leaves rows, columns and key as they are, as a new index does. */
    record Harmless() implements Ddl {}

    record Truncate() implements Ddl {}

    record Drop() implements Ddl {}

    /** A new table has the name, and its rows follow in the log. */
    record Create() implements Ddl {}

    /** Another table has the name now. */
    record Replace(String reason) implements Ddl {}

    /** It does nothing unless the table has been dropped. */
    record CreateIfAbsent() implements Ddl {}

    /** Both methods throw {@link IllegalArgumentException}, with the reason, if only a snapshot can tell the result. */
    non-sealed interface Alter extends Ddl {
        ColumnLineage lineage(List<String> columns);

        Altered applyTo(SourceTableSchema before);
    }

    /**
     * A table after an {@link Alter}.
     *
     * @param defaults see {@link ReplicationSpec.Inheritance}
     * @param unknown the columns whose values have changed or cannot be told, each with the reason
     * @param reprinted the columns whose values stay, but are printed in another way
     */
    record Altered(
            SourceTableSchema sourceSchema,
            Map<String, String> defaults,
            Map<String, String> unknown,
            Set<String> reprinted) {
        public Altered(SourceTableSchema sourceSchema, Map<String, String> defaults, Map<String, String> unknown) {
            this(sourceSchema, defaults, unknown, Set.of());
        }
    }
}
