package io.nificdc.connectors.postgresql.catalog;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.nificdc.api.model.Fingerprints;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.postgresql.value.TypeMapping;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the columns of tables from the system catalog, and resolves their types to built-in base types. */
final class ColumnCatalog {
    /**
     * Selects each column with its base type. The marks come from the enums and composites anywhere inside its type.
     */
    private static final String QUERY = """
    WITH RECURSIVE wanted AS (SELECT xmin::text AS version, * FROM pg_attribute WHERE attrelid = ANY (?::oid[]) AND attnum > 0 AND NOT attisdropped),
    parts (type, part, modifier, is_base) AS (
      SELECT atttypid, atttypid, -1, true FROM wanted
      UNION
      SELECT type, inside.part, greatest(modifier, t.typtypmod), is_base AND t.typtype = 'd'
      FROM parts JOIN pg_type AS t ON t.oid = parts.part, LATERAL (
        SELECT t.typbasetype UNION SELECT t.typelem
        UNION SELECT rngsubtype FROM pg_range AS r WHERE t.typtype IN ('r', 'm') AND t.oid IN (rngtypid, (to_jsonb(r) ->> 'rngmultitypid')::oid)
        UNION SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0) AS inside (part)
      WHERE inside.part <> 0 AND (t.typtype <> 'd' OR inside.part = t.typbasetype)),
    types AS MATERIALIZED (
      SELECT type, part AS base, modifier, ARRAY(
        SELECT e.oid || ' ' || enumlabel FROM parts AS p JOIN pg_enum AS e ON enumtypid = p.part WHERE p.type = parts.type
        UNION SELECT attrelid || ' ' || array_agg(atttypid ORDER BY attnum)::text FROM parts AS p JOIN pg_type AS c ON c.oid = p.part
          JOIN pg_attribute ON attrelid = c.typrelid AND attnum > 0 WHERE p.type = parts.type GROUP BY attrelid) AS marks
      FROM parts JOIN pg_type AS t ON t.oid = part WHERE is_base AND t.typtype <> 'd')
    SELECT attrelid, attnum, attname, atttypid, atttypmod, base, greatest(atttypmod, modifier), scale(0::money::numeric), attlen = -1,
      NOT attnotnull, version, d.oid, attgenerated, marks
    FROM wanted JOIN types ON type = atttypid LEFT JOIN pg_attrdef AS d ON attgenerated <> '' AND adrelid = attrelid AND adnum = attnum
    ORDER BY attnum""";

    private ColumnCatalog() {}

    /**
     * Returns the columns of each table. {@code storedAreLogged} tells whether the log has stored generated columns;
     * it never has virtual ones.
     */
    static Map<Long, List<DeclaredColumn>> of(Session session, long[] tables, boolean storedAreLogged)
            throws SQLException {
        return session.query(QUERY, row -> Map.entry(row.getLong(1), column(row, storedAreLogged)), tables).stream()
                .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toList())));
    }

    private static DeclaredColumn column(ResultSet row, boolean storedAreLogged) throws SQLException {
        String generated = row.getString(13);
        return new DeclaredColumn(
                row.getInt(2),
                row.getString(3),
                row.getLong(4),
                row.getInt(5),
                TypeMapping.of(row.getLong(6), row.getInt(7), row.getInt(8)),
                row.getBoolean(9),
                row.getBoolean(10),
                row.getLong(11),
                row.getLong(12),
                !generated.isEmpty() && !(storedAreLogged && generated.equals("s")),
                Arrays.stream((String[]) row.getArray(14).getArray())
                        .map(Fingerprints::of)
                        .sorted()
                        .toList());
    }

    /** Reads {@link CatalogTable#oldValues}. In a partitioned table, only the partitions have such values. */
    static Map<Long, Map<String, String>> oldValues(Session session, long[] relations) throws SQLException {
        record OldValue(long relation, String column, String text) {}
        return session
                .query(
                        "SELECT attrelid, attname, array_to_string(attmissingval, '') FROM pg_attribute WHERE attrelid = ANY (?::oid[]) AND atthasmissing AND NOT attisdropped",
                        row -> new OldValue(row.getLong(1), row.getString(2), row.getString(3)),
                        relations)
                .stream()
                .collect(groupingBy(OldValue::relation, toMap(OldValue::column, OldValue::text)));
    }

    /** Returns the labels of each of these types that is an enum. */
    static Map<Long, Set<String>> labels(Session session, long[] types) throws SQLException {
        return session
                .query(
                        "SELECT enumtypid, enumlabel FROM pg_enum WHERE enumtypid = ANY (?::oid[])",
                        row -> Map.entry(row.getLong(1), row.getString(2)),
                        types)
                .stream()
                .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toSet())));
    }
}
