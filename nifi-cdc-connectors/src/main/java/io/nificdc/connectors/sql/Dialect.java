package io.nificdc.connectors.sql;

import io.nificdc.core.model.ColumnType;
import io.nificdc.core.model.TableId;

/** Where the SQL of destinations differs. */
public interface Dialect {
    /** The full, quoted name of a table. */
    String table(TableId table);

    /** The full, quoted name of a schema. */
    String schema(String schema);

    /** A type, spelled as {@link Warehouse#columns} reports it. */
    String type(ColumnType type);

    /** The present time in UTC, without a zone. */
    String now();

    /** Gives one result for all names that the destination takes to be the same. */
    String fold(String name);

    static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }
}
