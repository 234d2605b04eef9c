package io.nificdc.connectors.postgresql.catalog;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;

/**
 * A table or a partition in pg_class.
 *
 * @param parent the relation that this is a partition of, or 0
 * @param attachment the transaction that made it a partition
 * @param kind its relkind
 * @param identity its relreplident
 * @param placement the transaction that put it in its schema
 * @param original whether it was never attached, detached, truncated or rewritten. If it is a partition, it was then
 *     created as one
 * @param heap whether it uses the built-in heap access method
 * @param version the transaction that last changed its row in pg_class
 */
public record Relation(
        long id,
        long root,
        long parent,
        long attachment,
        TableId name,
        long schemaId,
        char kind,
        boolean logged,
        boolean partition,
        char identity,
        int lastNumber,
        DeclaredTable.Storage storage,
        long bytes,
        long rows,
        boolean readable,
        boolean hidesRows,
        long placement,
        boolean original,
        boolean heap,
        long version) {
    /**
     * The test for {@code original} relies on ATTACH PARTITION writing a new pg_attribute row version for each user
     * column, and none for a system column.
     */
    private static final String QUERY = """
    WITH RECURSIVE tree (id, root, parent, attachment) AS (
      SELECT c.oid, c.oid, 0::oid, '0' FROM unnest(?::text[], ?::text[]) AS wanted (schema, name)
        JOIN pg_namespace AS n ON n.nspname = wanted.schema JOIN pg_class AS c ON c.relnamespace = n.oid AND c.relname = wanted.name
      UNION ALL
      SELECT c.oid, tree.root, tree.id, i.xmin::text FROM tree JOIN pg_inherits AS i ON i.inhparent = tree.id
        JOIN pg_class AS c ON c.oid = i.inhrelid AND c.relispartition)
    SELECT id, root, parent, attachment, nspname, relname, n.oid, relkind, relpersistence = 'p', relispartition, relreplident,
      relnatts, relfilenode, reltoastrelid,
      (relpages + coalesce((SELECT relpages FROM pg_class WHERE oid = c.reltoastrelid), 0)) * current_setting('block_size')::int8, reltuples::int8,
      has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(id, 'SELECT'), row_security_active(id),
      (SELECT min(d.xmin::text) FROM pg_depend AS d WHERE classid = 'pg_class'::regclass AND objid = id AND refclassid = 'pg_namespace'::regclass),
      relfilenode IN (0, id) AND EXISTS (SELECT FROM pg_attribute AS system JOIN pg_attribute AS own USING (attrelid)
        WHERE attrelid = id AND system.attnum = -1 AND own.attnum > 0 AND NOT own.attisdropped AND own.xmin = system.xmin AND own.cmin = system.cmin),
      EXISTS (SELECT FROM pg_am WHERE oid = relam AND amhandler = 'heap_tableam_handler'::regproc), c.xmin::text
    FROM tree JOIN pg_class AS c ON c.oid = id JOIN pg_namespace AS n ON n.oid = c.relnamespace ORDER BY id <> root, id""";

    /** Returns the relations with these names, followed by all their partitions. */
    static List<Relation> find(Session session, Collection<TableId> names) throws SQLException {
        return session.query(
                QUERY,
                row -> new Relation(
                        row.getLong(1),
                        row.getLong(2),
                        row.getLong(3),
                        row.getLong(4),
                        new TableId(row.getString(5), row.getString(6)),
                        row.getLong(7),
                        row.getString(8).charAt(0),
                        row.getBoolean(9),
                        row.getBoolean(10),
                        row.getString(11).charAt(0),
                        row.getInt(12),
                        new DeclaredTable.Storage(row.getLong(13), row.getLong(14)),
                        row.getLong(15),
                        row.getLong(16),
                        row.getBoolean(17),
                        row.getBoolean(18),
                        row.getLong(19),
                        row.getBoolean(20),
                        row.getBoolean(21),
                        row.getLong(22)),
                names.stream().map(TableId::schema).toArray(String[]::new),
                names.stream().map(TableId::name).toArray(String[]::new));
    }

    public boolean holdsRows() {
        return kind != 'p';
    }
}
