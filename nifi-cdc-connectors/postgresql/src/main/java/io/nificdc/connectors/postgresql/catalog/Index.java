package io.nificdc.connectors.postgresql.catalog;

import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import java.util.List;

/**
 * A valid B-tree index on plain columns that is not partial.
 *
 * @param unique whether uniqueness is enforced after every row, which a deferrable constraint does not do
 * @param guard the OID of the index's constraint, which survives a REINDEX, or else the index's own OID
 */
public record Index(long table, List<String> columns, boolean unique, boolean primary, boolean identity, long guard) {
    private static final String QUERY = """
    SELECT indrelid, ARRAY(SELECT attname::text FROM unnest(indkey::int2[]) WITH ORDINALITY AS part (number, place)
        JOIN pg_attribute ON attrelid = indrelid AND attnum = number WHERE place <= indnkeyatts ORDER BY place),
      indisunique AND indimmediate, indisprimary AND indimmediate, indisreplident,
      coalesce((SELECT min(oid) FROM pg_constraint WHERE conrelid = indrelid AND conindid = indexrelid AND contype IN ('p', 'u')), indexrelid)
    FROM pg_index JOIN pg_class AS c ON c.oid = indexrelid JOIN pg_am AS a ON a.oid = c.relam
    WHERE indrelid = ANY (?::oid[]) AND indisvalid AND amname = 'btree' AND indexprs IS NULL AND indpred IS NULL
    ORDER BY NOT indisprimary, NOT indisunique, indexrelid""";

    static List<Index> of(Session session, long[] tables) throws SQLException {
        return session.query(
                QUERY,
                row -> new Index(
                        row.getLong(1),
                        List.of((String[]) row.getArray(2).getArray()),
                        row.getBoolean(3),
                        row.getBoolean(4),
                        row.getBoolean(5),
                        row.getLong(6)),
                tables);
    }
}
