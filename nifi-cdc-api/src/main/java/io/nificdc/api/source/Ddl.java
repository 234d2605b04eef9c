package io.nificdc.api.source;

import io.nificdc.api.model.ColumnLineage;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.SourceTableSchema;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The effect that a DDL statement in the log has on a table. */
public sealed interface Ddl {
    /** The statement leaves rows, columns and key as they are, as creating an index does. */
    record Harmless() implements Ddl {}

    record Truncate() implements Ddl {}

    record Drop() implements Ddl {}

    /** A new table has the name, and its rows follow in the log. */
    record Create() implements Ddl {}

    /** Another table has taken the name, as after a rename. */
    record Replace(String reason) implements Ddl {}

    /** The statement acts as {@link Create} if the table has been dropped, and does nothing otherwise. */
    record CreateIfAbsent() implements Ddl {}

    /**
     * The statement changes the table's columns or key. Both methods throw {@link IllegalArgumentException}, with the
     * reason, if the result cannot be predicted and the table needs a snapshot.
     */
    non-sealed interface Alter extends Ddl {
        /** Returns the column names after the statement, given those before it. */
        ColumnLineage lineage(List<String> columns);

        /** Returns the table after the statement, given its schema before it. */
        Altered applyTo(SourceTableSchema before);
    }

    /**
     * A table after an {@link Alter}.
     *
     * @param defaults see {@link ReplicationSpec.Inheritance}
     * @param unknown the columns whose values have changed or cannot be predicted, each with the reason
     * @param reprinted the columns whose values stay the same, but whose text form changes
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
