package io.nificdc.connectors.sql;

import io.nificdc.core.destination.StagingTable;
import io.nificdc.core.model.Column;
import io.nificdc.core.model.ColumnType;
import io.nificdc.core.model.Generation;
import io.nificdc.core.model.TableId;
import io.nificdc.core.model.TableSchema;
import java.util.List;
import java.util.stream.Stream;

/** A generation's tables and columns, by their names in the destination. */
record Layout(Generation generation, TableId target, TableSchema schema) {
    static final String INSERTED_AT = "_SNOWFLAKE_INSERTED_AT";
    static final String UPDATED_AT = "_SNOWFLAKE_UPDATED_AT";
    static final String DELETED = "_SNOWFLAKE_DELETED";

    static final List<Column> METADATA = List.of(
            new Column(INSERTED_AT, ColumnType.DATETIME, false),
            new Column(UPDATED_AT, ColumnType.DATETIME, false),
            new Column(DELETED, ColumnType.BOOLEAN, false));

    static TableId staging(TableId target, Generation generation, StagingTable.Role role) {
        return new TableId(
                target.schema(), target.name() + "_" + role + "_" + generation.addedAt() + "_" + generation.number());
    }

    TableId source() {
        return generation.table();
    }

    TableId journal() {
        return staging(target, generation, StagingTable.Role.JOURNAL);
    }

    TableId load() {
        return staging(target, generation, StagingTable.Role.LOAD);
    }

    List<Column> targetColumns() {
        return Stream.concat(schema.columns().stream(), METADATA.stream()).toList();
    }
}
