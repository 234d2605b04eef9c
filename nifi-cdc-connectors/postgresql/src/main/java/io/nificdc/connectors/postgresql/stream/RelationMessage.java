package io.nificdc.connectors.postgresql.stream;

import io.nificdc.connectors.postgresql.catalog.DeclaredColumn;
import io.nificdc.connectors.postgresql.catalog.DeclaredTable;
import io.nificdc.connectors.postgresql.server.ServerEncoding;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A Relation message of pgoutput, which describes the columns of the rows that follow. It has the columns' names, but
 * not their numbers.
 *
 * @param wholeOldRows whether the relation's replica identity is FULL
 */
record RelationMessage(long relation, boolean wholeOldRows, List<Part> parts) {
    /**
     * One column.
     *
     * @param identifies whether a change to the column makes the log carry its old value
     */
    record Part(String name, long typeId, int modifier, boolean identifies) {
        boolean hasTypeOf(DeclaredColumn column) {
            return typeId == column.typeId() && modifier == column.modifier();
        }
    }

    static RelationMessage read(PgOutputMessage message, ServerEncoding encoding) {
        long relation = message.nextId();
        message.nextName(encoding);
        message.nextName(encoding);
        boolean wholeOldRows = message.body.get() == 'f';
        List<Part> parts = new ArrayList<>();
        for (int left = message.body.getShort(); left > 0; left--) {
            boolean identifies = (message.body.get() & 1) != 0;
            parts.add(new Part(message.nextName(encoding), message.nextId(), message.body.getInt(), identifies));
        }
        return new RelationMessage(relation, wholeOldRows, parts);
    }

    /** Returns whether the message has the table's columns. A partition may have them in another order. */
    boolean fits(DeclaredTable table) {
        List<DeclaredColumn> logged = table.logged();
        return logged.size() == parts.size()
                && IntStream.range(0, parts.size()).allMatch(place -> {
                    Part part = parts.get(place);
                    return (table.partitioned() ? table.column(part.name) : Optional.of(logged.get(place)))
                            .filter(column -> column.name().equals(part.name) && part.hasTypeOf(column))
                            .isPresent();
                });
    }
}
