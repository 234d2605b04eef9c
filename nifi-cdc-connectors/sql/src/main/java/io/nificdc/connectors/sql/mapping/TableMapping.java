package io.nificdc.connectors.sql.mapping;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.nificdc.api.destination.StagingTable;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.connectors.sql.dialect.Dialect;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A generation's tables and columns, by their names in the destination. */
public record TableMapping(
        Generation generation, TableId target, NameMapping.Resolution resolution, ReplicationSpec spec) {
    public static final String INSERTED_AT = "_SNOWFLAKE_INSERTED_AT";
    public static final String UPDATED_AT = "_SNOWFLAKE_UPDATED_AT";
    public static final String DELETED = "_SNOWFLAKE_DELETED";

    /** This column tells equal rows apart in a table without a key. */
    public static final Column ROW_ID = new Column("_CDC_ROW_ID", ColumnType.TEXT, false);

    public static final List<Column> METADATA = List.of(
            new Column(INSERTED_AT, ColumnType.DATETIME, false),
            new Column(UPDATED_AT, ColumnType.DATETIME, false),
            new Column(DELETED, ColumnType.BOOLEAN, false));

    public static final String ARCHIVE = "_ARCHIVE_";

    /** The columns that are recorded for a table before its first snapshot is published. */
    public static final TableSchema NEVER_PUBLISHED = new TableSchema(List.of());

    /** Returns the name of a journal or a load table. */
    public static TableId staging(Dialect dialect, TableId target, Generation generation, StagingTable.Role role) {
        return dialect.stagingName(beside(target, generation, role));
    }

    public static TableId beside(TableId target, Generation generation, StagingTable.Role role) {
        String storedName = switch (role) {
            case LOAD -> "LOAD";
            case JOURNAL, COMPARISON -> "JOURNAL";
        };
        return new TableId(
                target.schema(),
                target.name() + "_" + storedName + "_" + generation.addedAt() + "_" + generation.number());
    }

    public TableId source() {
        return generation.table();
    }

    public TableSchema schema() {
        return resolution.apply(spec.schema());
    }

    public Map<String, String> formerNames() {
        return requireNonNull(spec.inheritance()).formerNames().entrySet().stream()
                .collect(toMap(
                        column -> resolution.apply(column.getKey()), column -> resolution.apply(column.getValue())));
    }

    public Map<String, String> defaults() {
        return requireNonNull(spec.inheritance()).defaults().entrySet().stream()
                .collect(toMap(column -> resolution.apply(column.getKey()), Map.Entry::getValue));
    }

    public TableId journal(Dialect dialect) {
        return staging(dialect, target, generation, StagingTable.Role.JOURNAL);
    }

    public TableId archive(Instant time) {
        return new TableId(target.schema(), target.name() + ARCHIVE + time.getEpochSecond());
    }

    public TableId load(Dialect dialect) {
        return staging(dialect, target, generation, StagingTable.Role.LOAD);
    }

    public List<Column> targetColumns() {
        return Stream.of(schema().columns(), METADATA, spec.schema().hasKey() ? List.<Column>of() : List.of(ROW_ID))
                .flatMap(List::stream)
                .toList();
    }

    /** Throws {@link TableException} if a name is too long, or collides with another name. */
    public void requireDistinctNames(Dialect dialect) {
        if (Stream.of(ConnectorSchemas.CONTROL, dialect.controlSchema())
                .flatMap(control -> Stream.of(control, ConnectorSchemas.staging(control)))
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
            if (!names.add(dialect.fold(column.name())) || ColumnSuffixes.isReserved(column.name())) {
                throw TableException.fail(
                        source(),
                        "in the destination its column " + column.name()
                                + " would have the name of another column, or of one that the connector adds. Rename it, or exclude it in Column Filter JSON");
            }
        }
    }
}
