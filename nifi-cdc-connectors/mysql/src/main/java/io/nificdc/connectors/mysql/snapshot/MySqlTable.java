package io.nificdc.connectors.mysql.snapshot;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.model.ValueLimit;
import io.nificdc.api.source.ChangeStream;
import io.nificdc.api.source.KeyRange;
import io.nificdc.api.source.SourceTable;
import io.nificdc.connectors.mysql.ddl.DeclaredColumn;
import io.nificdc.connectors.mysql.ddl.DeclaredTable;
import io.nificdc.connectors.mysql.server.Charsets;
import io.nificdc.connectors.mysql.server.MySqlServer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** A table as information_schema described it a moment ago. */
public record MySqlTable(
        MySqlServer server,
        Charsets charsets,
        Supplier<ChangeStream> logFromNow,
        Facts facts,
        DeclaredTable declared,
        List<Index> indexes)
        implements SourceTable {
    /** What the server says of a table, apart from its columns. */
    public record Facts(
            TableId id,
            String serverId,
            long bytes,
            long rows,
            long averageRowBytes,
            String charset,
            boolean transactional) {}

    public record Index(String name, List<String> columns, boolean unique) {}

    @Override
    public SourceTableSchema sourceSchema() {
        return declared.sourceSchema();
    }

    @Override
    public String serverId() {
        return facts.serverId;
    }

    @Override
    public long bytes() {
        return facts.bytes;
    }

    @Override
    public long estimatedRows() {
        return facts.rows;
    }

    @Override
    public Map<String, String> losses() {
        Map<String, String> losses = new HashMap<>();
        declared.columns().forEach(column -> loss(column).ifPresent(loss -> losses.put(column.name(), loss)));
        return losses;
    }

    private static Optional<String> loss(DeclaredColumn column) {
        return Optional.ofNullable(
                switch (column.family()) {
                    case DECIMAL ->
                        column.size() > ColumnType.MAX_PRECISION ? "a DECIMAL of over 38 digits becomes text" : null;
                    case DATE, DATETIME, TIMESTAMP -> "zero and impossible dates become NULL";
                    case TIME -> "a time outside one day is out of range. " + SourceTable.MAY_BECOME_TEXT;
                    case BIT -> "BIT becomes text, in hex";
                    case ENUM, SET -> "labels become text, which sorts differently";
                    case GEOMETRY -> "a geometry becomes text, as WKT";
                    case VECTOR ->
                        "a VECTOR becomes a JSON array, and one with a NaN or an infinity is out of range. "
                                + SourceTable.MAY_BECOME_TEXT;
                    case JSON ->
                        "dates, decimals and binary values in JSON become as MySQL prints them; "
                                + SourceTable.MAY_BE_OVERSIZED;
                    case TEXT, BINARY ->
                        column.maxValueBytes() > ValueLimit.DEFAULT.bytes() ? SourceTable.MAY_BE_OVERSIZED : null;
                    case INTEGER, YEAR, FLOAT, UNKNOWN -> null;
                });
    }

    @Override
    public Rows rows(TableSchema copied, List<String> excludedFields) {
        List<String> key = copied.keyNames();
        for (String name : key) {
            if (declared.column(name).nullable()) {
                throw TableException.reload(
                        facts.id,
                        "Table Key Configuration JSON names the column " + name
                                + ", which may be NULL. Make it NOT NULL, or choose another key");
            }
        }
        Map<String, SnapshotColumnDecoder> columns = new LinkedHashMap<>();
        copied.names().forEach(name -> columns.put(name, SnapshotColumnDecoder.of(declared.column(name), charsets)));
        Optional<List<String>> ranged = indexes.stream()
                .flatMap(index -> KeyRange.columnsFor(key, index.columns, index.unique).stream())
                .findFirst();
        return new TableRows(
                this,
                List.copyOf(columns.values()),
                ranged.orElse(key).stream()
                        .map(name -> requireNonNull(columns.get(name)))
                        .toList(),
                ranged.isPresent());
    }
}
