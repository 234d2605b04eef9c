package io.nificdc.connectors.sql.privacy;

import io.nificdc.api.destination.PurgeRequest;
import io.nificdc.api.destination.TableAdmin;
import io.nificdc.api.model.StoredColumns;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.control.ControlTables;
import io.nificdc.connectors.sql.control.TableRegistry;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.mapping.ColumnSuffixes;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.schema.TargetTable;
import io.nificdc.connectors.sql.statement.MergeSql;
import io.nificdc.connectors.sql.warehouse.ExistingColumn;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The tables that hold one source table's rows for users: its copy, under every name that it has had, and the
 * archives.
 */
final class StoredCopies {
    /**
     * One copy or archive.
     *
     * @param published the columns that the copy was last given
     * @param columns the columns that came from the source. Users may have added others
     * @param feeding the generations that are still merged into the copy
     */
    record Copy(TableId name, TableSchema published, Map<String, ExistingColumn> columns, List<TableMapping> feeding) {}

    record PathIn(TableId copy, String path) {}

    private final Session session;
    private final Warehouse warehouse;
    private final Dialect dialect;
    private final List<Copy> copies = new ArrayList<>();

    StoredCopies(Session session, Warehouse warehouse, TableId source) throws SQLException {
        this.session = session;
        this.warehouse = warehouse;
        this.dialect = warehouse.dialect();
        ControlTables control = new ControlTables(session, dialect);
        List<TableMapping> merged = control.generations().mergedMappings(source);
        Map<TableId, TableSchema> targets = control.owners().targets(source);
        targets.keySet()
                .removeAll(new TableRegistry(session, warehouse)
                        .otherOwners(List.copyOf(targets.keySet()))
                        .keySet());
        for (Map.Entry<TableId, TableSchema> target : targets.entrySet()) {
            addWithArchives(target.getKey(), target.getValue(), merged);
        }
    }

    private void addWithArchives(TableId target, TableSchema published, List<TableMapping> merged) throws SQLException {
        Map<String, ExistingColumn> columns = warehouse.columns(session, target);
        Set<String> others = new HashSet<>(columns.keySet());
        others.removeIf(name -> ColumnSuffixes.isReserved(name) || has(published, name));
        add(
                target,
                published,
                columns,
                others,
                merged.stream()
                        .filter(mapping -> isSame(mapping.target(), target))
                        .toList());
        for (TableId archive : archives(target, !columns.isEmpty())) {
            add(archive, published, warehouse.columns(session, archive), others, List.of());
        }
    }

    private void add(
            TableId name,
            TableSchema published,
            Map<String, ExistingColumn> all,
            Set<String> others,
            List<TableMapping> feeding) {
        if (TargetTable.hasMetadata(all)) {
            Map<String, ExistingColumn> columns = new LinkedHashMap<>(all);
            columns.keySet().removeAll(others);
            TableMapping.METADATA.forEach(column -> columns.remove(column.name()));
            columns.remove(TableMapping.ROW_ID.name());
            copies.add(new Copy(name, published, columns, feeding));
        }
    }

    private List<TableId> archives(TableId target, boolean schemaExists) throws SQLException {
        Pattern archive = Pattern.compile(Pattern.quote(dialect.fold(target.name() + TableMapping.ARCHIVE)) + "\\d+");
        List<TableId> archives = new ArrayList<>();
        try {
            for (String name : session.query(
                    dialect.listTables(target.schema(), "%" + TableMapping.ARCHIVE + "%"),
                    row -> row.getString("name"))) {
                TableId found = new TableId(target.schema(), name);
                // A source table may have a name like an archive's.
                if (archive.matcher(dialect.fold(name)).matches()
                        && new ControlTables(session, dialect)
                                .owners()
                                .owner(found)
                                .isEmpty()) {
                    archives.add(found);
                }
            }
        } catch (SQLException e) {
            if (schemaExists || warehouse.classify(e) == Warehouse.Fault.TRANSIENT) {
                throw e;
            }
        }
        archives.removeAll(
                new TableRegistry(session, warehouse).otherOwners(archives).keySet());
        return archives;
    }

    StoredColumns columns() {
        TableSchema published = copies.isEmpty() ? TableMapping.NEVER_PUBLISHED : copies.getFirst().published;
        return new StoredColumns(
                published.names(),
                published.keyNames(),
                copies.stream()
                        .flatMap(copy -> copy.columns.keySet().stream())
                        .map(ColumnSuffixes::plainName)
                        .distinct()
                        .toList());
    }

    List<String> fields(List<String> paths) throws SQLException {
        List<String> found = new ArrayList<>();
        for (String path : paths) {
            for (Copy copy : copies) {
                if (!found.contains(path) && documents(copy).anyHas(path)) {
                    found.add(path);
                }
            }
        }
        return found;
    }

    /** See {@link TableAdmin#purge}. The cursors come from the earlier calls for the same purge. */
    boolean purge(PurgeRequest purge, Map<PathIn, StoredDocuments.Cursor> cursors) throws SQLException {
        boolean whole = true;
        for (Copy copy : copies) {
            if (purge.deletedRows()) {
                session.execute("DELETE FROM " + dialect.table(copy.name) + " WHERE " + MergeSql.DELETED);
                for (TableMapping mapping : copy.feeding) {
                    new ControlTables(session, dialect)
                            .generations()
                            .pruneJournal(
                                    new MergeSql(dialect, warehouse.format(session), mapping),
                                    Long.MAX_VALUE,
                                    purge.kept());
                }
            }
            for (String column : copy.columns.keySet()) {
                whole &= !purge.columns().contains(ColumnSuffixes.plainName(column)) || drop(copy, column);
            }
            for (String path : purge.fields()) {
                whole &= documents(copy)
                        .remove(
                                path,
                                cursors.computeIfAbsent(
                                        new PathIn(copy.name, path), unused -> new StoredDocuments.Cursor()));
            }
        }
        return whole;
    }

    private boolean drop(Copy copy, String column) throws SQLException {
        if (copy.feeding.stream().anyMatch(mapping -> has(mapping.schema(), column))) {
            return false;
        }
        session.execute(
                warehouse.format(session).alter(dialect.table(copy.name)) + "DROP COLUMN " + Quotes.name(column));
        return true;
    }

    private StoredDocuments documents(Copy copy) throws SQLException {
        return new StoredDocuments(session, dialect, warehouse.format(session), copy);
    }

    private boolean has(TableSchema schema, String column) {
        return schema.names().stream().anyMatch(name -> dialect.fold(name).equals(dialect.fold(column)));
    }

    private boolean isSame(TableId one, TableId other) {
        return dialect.fold(dialect.table(one)).equals(dialect.fold(dialect.table(other)));
    }
}
