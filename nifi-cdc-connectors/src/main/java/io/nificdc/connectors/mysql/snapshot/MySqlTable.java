package io.nificdc.connectors.mysql.snapshot;

import static java.util.Objects.requireNonNull;

import io.nificdc.connectors.mysql.ddl.DeclaredTable;
import io.nificdc.connectors.mysql.server.Charsets;
import io.nificdc.connectors.mysql.server.MySqlServer;
import io.nificdc.core.model.Declaration;
import io.nificdc.core.model.TableException;
import io.nificdc.core.model.TableId;
import io.nificdc.core.model.TableSchema;
import io.nificdc.core.source.ChangeStream;
import io.nificdc.core.source.SourceTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** A table as information_schema described it a moment ago. */
record MySqlTable(
        MySqlServer server,
        Charsets charsets,
        Supplier<ChangeStream> logFromNow,
        Facts facts,
        DeclaredTable declared,
        List<Index> indexes)
        implements SourceTable {
    /** What the server says of a table, apart from its columns. */
    record Facts(
            TableId id, String serverId, long bytes, long averageRowBytes, String charset, boolean transactional) {}

    record Index(String name, List<String> columns, boolean unique) {}

    @Override
    public Declaration declaration() {
        return declared.declaration();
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
        Map<String, SelectedColumn> columns = new LinkedHashMap<>();
        copied.names().forEach(name -> columns.put(name, SelectedColumn.of(declared.column(name), charsets)));
        // Any index that begins with the key serves for its ranges, and so does a unique one on a part of it.
        Optional<List<String>> ranged = indexes.stream()
                .filter(index -> !key.isEmpty() && (index.unique || index.columns.size() >= key.size()))
                .map(index -> index.columns.stream().limit(key.size()).toList())
                .filter(key::containsAll)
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
