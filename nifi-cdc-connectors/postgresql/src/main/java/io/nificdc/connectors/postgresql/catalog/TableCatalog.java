package io.nificdc.connectors.postgresql.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.RowRange;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.postgresql.server.PostgresServer;
import io.nificdc.connectors.postgresql.server.TransactionSnapshot;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads the current definitions of tables from the system catalog, without locking the tables. */
public final class TableCatalog {
    static final String LEAVE_OUT = "leave it out of Included Table Names and Included Table Regex";

    private static final int FIRST_TO_PUBLISH_PARTITIONED = 13;
    private static final int FIRST_TO_PUBLISH_GENERATED = 18;

    /**
     * Hashes the xmin of the catalog rows that define the tables, since any DDL writes a new version of one of them.
     */
    private static final String VERSIONS = """
    WITH c AS MATERIALIZED (SELECT oid, xmin, relnamespace FROM pg_class WHERE relname = ANY (?::name[]) OR relkind = 'c')
    SELECT txid_current_snapshot(), count(*) || ' ' || sum(hashtextextended(xmin::text, 0)) FROM (SELECT xmin FROM c
      UNION ALL SELECT xmin FROM pg_attribute WHERE attrelid = ANY (ARRAY(SELECT oid FROM c)) AND attnum > 0
      UNION ALL SELECT xmin FROM pg_index WHERE indrelid IN (SELECT oid FROM c)
      UNION ALL SELECT xmin FROM pg_inherits WHERE inhparent IN (SELECT oid FROM c)
      UNION ALL SELECT xmin FROM pg_namespace WHERE oid IN (SELECT relnamespace FROM c)
      UNION ALL SELECT xmin FROM pg_publication_rel WHERE prrelid IN (SELECT oid FROM c)
      UNION ALL SELECT xmin FROM pg_publication UNION ALL SELECT xmin FROM pg_enum""";

    /**
     * The result of one poll of the catalog. The version changes as soon as any of the polled tables may have changed.
     */
    public record CatalogVersion(TransactionSnapshot visibility, String version) {}

    private final String publication;

    public TableCatalog(String publication) {
        this.publication = publication;
    }

    public String publication() {
        return publication;
    }

    /**
     * Lists the tables. Foreign tables are included, so that a pattern that matches one leads to a refusal that says
     * why.
     */
    public static List<TableId> tables(Session session) throws SQLException {
        return session.query(
                "SELECT nspname, relname FROM pg_class JOIN pg_namespace AS n ON n.oid = relnamespace WHERE relkind IN ('r', 'p', 'f') AND NOT relispartition AND relpersistence <> 't' AND nspname NOT IN ('pg_catalog', 'information_schema')",
                row -> new TableId(row.getString(1), row.getString(2)));
    }

    public static CatalogVersion pollVersion(Session session, Collection<String> relationNames) throws SQLException {
        String ofSchemas =
                Publication.hasSchemas(session) ? " UNION ALL SELECT xmin FROM pg_publication_namespace" : "";
        return session.query(
                        VERSIONS + ofSchemas + ") AS versions",
                        row -> new CatalogVersion(
                                TransactionSnapshot.parse(row.getString(1)), String.valueOf(row.getString(2))),
                        (Object) relationNames.toArray(String[]::new))
                .getFirst();
    }

    /** Describes tables as they all were at one moment, and leaves out those that do not exist. */
    public Map<TableId, CatalogTable> describe(Session session, Collection<TableId> tables) throws SQLException {
        return session.inTransaction(open -> {
            open.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
            return read(open, Relation.find(open, tables));
        });
    }

    private Map<TableId, CatalogTable> read(Session session, List<Relation> relations) throws SQLException {
        long[] all = relations.stream().mapToLong(Relation::id).toArray();
        Publication published = Publication.find(session, publication, all)
                .orElseThrow(() -> new UnavailableException(Publication.missing(publication)));
        Map<Long, List<DeclaredColumn>> columns = ColumnCatalog.of(
                session, relations.stream().mapToLong(Relation::root).distinct().toArray(), published.hasGenerated());
        Map<Long, Map<String, String>> oldValues = ColumnCatalog.oldValues(session, all);
        Map<Long, List<Index>> indexes = Index.of(session, all).stream().collect(groupingBy(Index::table));
        Map<Long, Set<String>> labels = ColumnCatalog.labels(
                session,
                columns.values().stream()
                        .flatMap(List::stream)
                        .mapToLong(column -> column.mapping().base())
                        .distinct()
                        .toArray());
        Map<Long, PartitionBound> bounds =
                relations.stream().anyMatch(Relation::partition) ? PartitionBound.of(session, all) : Map.of();
        int version = PostgresServer.version(session);
        Map<TableId, CatalogTable> described = new HashMap<>();
        for (List<Relation> tree :
                relations.stream().collect(groupingBy(Relation::root)).values()) {
            List<Index> ofTree = tree.stream()
                    .flatMap(relation -> indexes.getOrDefault(relation.id(), List.of()).stream())
                    .toList();
            List<DeclaredColumn> own = columns.getOrDefault(tree.getFirst().id(), List.of());
            ReplicaIdentity identity = ReplicaIdentity.of(
                    tree,
                    ofTree,
                    version >= FIRST_TO_PUBLISH_GENERATED && own.stream().anyMatch(DeclaredColumn::computed));
            List<Partition> partitions = tree.stream()
                    .skip(1)
                    .map(part -> new Partition(
                            part.id(), published.marks(part, tree), ranges(part, tree, bounds, own, labels.keySet())))
                    .toList();
            DeclaredTable declared = declare(tree, own, identity, published, partitions);
            Map<Integer, String> values = new HashMap<>();
            tree.forEach(relation -> oldValues
                    .getOrDefault(relation.id(), Map.of())
                    .forEach((name, value) ->
                            declared.column(name).ifPresent(column -> values.put(column.number(), value))));
            String obstacle = unloggable(tree, declared)
                    .or(() -> published.obstacle(tree, identity, version >= FIRST_TO_PUBLISH_PARTITIONED))
                    .or(identity::obstacle)
                    .orElse(null);
            Set<Long> loggedSinceCreation = published.covers(tree.getFirst(), tree)
                    ? tree.stream().filter(Relation::original).map(Relation::id).collect(toSet())
                    : Set.of();
            described.put(
                    tree.getFirst().name(),
                    new CatalogTable(
                            declared,
                            tree,
                            ofTree,
                            identity,
                            values,
                            labels,
                            loggedSinceCreation,
                            published.names(tree.getFirst()),
                            obstacle));
        }
        return described;
    }

    /**
     * Returns the ranges of a partition's own bound if that is a range bound. Otherwise the bound of a partition above
     * it is preferred, which is usually narrower.
     */
    private static List<RowRange> ranges(
            Relation partition,
            List<Relation> tree,
            Map<Long, PartitionBound> bounds,
            List<DeclaredColumn> columns,
            Set<Long> enums) {
        PartitionBound bound = bounds.get(partition.id());
        List<RowRange> own = columns.stream()
                .filter(column -> bound != null && column.name().equals(bound.column()))
                .findAny()
                .map(column -> requireNonNull(bound)
                        .ranges(
                                column.mapping(),
                                enums.contains(column.mapping().base())))
                .orElse(List.of());
        if (partition.parent() == partition.root() || (bound != null && bound.isRange() && !own.isEmpty())) {
            return own;
        }
        return tree.stream()
                .filter(parent -> parent.id() == partition.parent())
                .map(parent -> ranges(parent, tree, bounds, columns, enums))
                .filter(above -> !above.isEmpty())
                .findAny()
                .orElse(own);
    }

    private static DeclaredTable declare(
            List<Relation> tree,
            List<DeclaredColumn> columns,
            ReplicaIdentity identity,
            Publication published,
            List<Partition> bounds) {
        Relation root = tree.getFirst();
        List<Relation> partitions = tree.subList(1, tree.size());
        Index key = identity.key();
        return new DeclaredTable(
                root.id(),
                !root.holdsRows(),
                columns,
                root.lastNumber(),
                columns.stream()
                        .filter(column -> key != null && key.columns().contains(column.name()))
                        .map(DeclaredColumn::number)
                        .toList(),
                key == null ? 0 : key.guard(),
                identity.keyed().isEmpty(),
                root.storage(),
                partitions.stream().map(Relation::id).toList(),
                Stream.concat(
                                published.marks(tree).stream(),
                                partitions.stream().map(DeclaredTable::markOf))
                        .toList(),
                bounds);
    }

    private static Optional<String> unloggable(List<Relation> tree, DeclaredTable declared) {
        if (tree.getFirst().partition()) {
            return Optional.of("it is a partition. List the partitioned table instead, or " + LEAVE_OUT);
        }
        for (Relation relation : tree) {
            if (relation.holdsRows() && relation.kind() != 'r') {
                return Optional.of(relation.name()
                        + " is a view, a foreign table or the like, whose rows are not in the log. To go on, "
                        + LEAVE_OUT);
            }
            if (relation.holdsRows() && !relation.heap()) {
                return Optional.of(relation.name()
                        + " is stored by an extension, and nothing tells whether its rows are in the log. Make it an ordinary table, or "
                        + LEAVE_OUT);
            }
            if (relation.holdsRows() && !relation.logged()) {
                return Optional.of(
                        "it is unlogged. Run: ALTER TABLE " + PostgresServer.quote(relation.name()) + " SET LOGGED;");
            }
        }
        return declared.columns().stream()
                .filter(column -> column.computed() && declared.key().contains(column.number()))
                .findAny()
                .map(
                        column -> "its key has the generated column " + column.name()
                                + ", which the log lacks. PostgreSQL 18 logs it in a publication with publish_generated_columns = stored");
    }
}
