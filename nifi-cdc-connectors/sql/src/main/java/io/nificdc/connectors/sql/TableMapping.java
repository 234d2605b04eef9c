package io.nificdc.connectors.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.nificdc.api.destination.StagingTable;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.Fingerprints;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.connectors.sql.warehouse.Dialect;
import java.time.Instant;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A generation's tables and columns, by their names in the destination. */
record TableMapping(Generation generation, TableId target, NameMapping.Resolution resolution, ReplicationSpec spec) {
    static final String INSERTED_AT = "_SNOWFLAKE_INSERTED_AT";
    static final String UPDATED_AT = "_SNOWFLAKE_UPDATED_AT";
    static final String DELETED = "_SNOWFLAKE_DELETED";

    /** Tells equal rows apart in a table without a key. */
    static final Column ROW_ID = new Column("_CDC_ROW_ID", ColumnType.TEXT, false);

    static final List<Column> METADATA = List.of(
            new Column(INSERTED_AT, ColumnType.DATETIME, false),
            new Column(UPDATED_AT, ColumnType.DATETIME, false),
            new Column(DELETED, ColumnType.BOOLEAN, false));

    static final String ARCHIVE = "_ARCHIVE_";

    /** Where a journal or a load table is. In the schema that all tables share, its name ends with a hash of the table's schema. */
    static TableId staging(Dialect dialect, TableId target, Generation generation, StagingTable.Role role) {
        TableId beside = beside(target, generation, role);
        return dialect.has(Dialect.Trait.HAS_GRANTS)
                ? new TableId(
                        SqlDestination.STAGING_SCHEMA,
                        beside.name() + "_"
                                + HexFormat.of().withUpperCase().toHexDigits(Fingerprints.of(target.schema())))
                : beside;
    }

    static TableId beside(TableId target, Generation generation, StagingTable.Role role) {
        return new TableId(
                target.schema(), target.name() + "_" + role + "_" + generation.addedAt() + "_" + generation.number());
    }

    TableId source() {
        return generation.table();
    }

    TableSchema schema() {
        return resolution.apply(spec.schema());
    }

    Map<String, String> formerNames() {
        return requireNonNull(spec.inheritance()).formerNames().entrySet().stream()
                .collect(toMap(
                        column -> resolution.apply(column.getKey()), column -> resolution.apply(column.getValue())));
    }

    Map<String, String> defaults() {
        return requireNonNull(spec.inheritance()).defaults().entrySet().stream()
                .collect(toMap(column -> resolution.apply(column.getKey()), Map.Entry::getValue));
    }

    TableId journal(Dialect dialect) {
        return staging(dialect, target, generation, StagingTable.Role.JOURNAL);
    }

    TableId archive(Instant time) {
        return new TableId(target.schema(), target.name() + ARCHIVE + time.getEpochSecond());
    }

    TableId load(Dialect dialect) {
        return staging(dialect, target, generation, StagingTable.Role.LOAD);
    }

    List<Column> targetColumns() {
        return Stream.of(schema().columns(), METADATA, spec.schema().hasKey() ? List.<Column>of() : List.of(ROW_ID))
                .flatMap(List::stream)
                .toList();
    }

    /** Throws {@link TableException} if a name is too long, or could be taken for another. */
    void requireDistinctNames(Dialect dialect) {
        if (Stream.of(SqlDestination.CONTROL_SCHEMA, SqlDestination.STAGING_SCHEMA)
                .anyMatch(own -> dialect.fold(own).equals(dialect.fold(target.schema())))) {
            throw TableException.fail(
                    source(),
                    "the schema " + target.schema() + " is the connector's own. Change Destination Schema Pattern");
        }
        for (String name : List.of(target.schema(), journal(dialect).name())) {
            if (name.codePointCount(0, name.length()) > dialect.longestName()) {
                throw TableException.fail(
                        source(),
                        "the destination allows names of " + dialect.longestName() + " characters, and " + name
                                + " has more. Shorten Destination Schema Pattern, or the table's name");
            }
        }
        Set<String> names = new HashSet<>();
        for (Column column : Stream.of(
                        METADATA, List.of(ROW_ID), schema().journal().columns())
                .flatMap(List::stream)
                .toList()) {
            if (!names.add(dialect.fold(column.name())) || TargetColumns.isReserved(column.name())) {
                throw TableException.fail(
                        source(),
                        "in the destination its column " + column.name()
                                + " would have the name of another column, or of one that the connector adds. Rename it, or exclude it in Column Filter JSON");
            }
        }
    }
}
