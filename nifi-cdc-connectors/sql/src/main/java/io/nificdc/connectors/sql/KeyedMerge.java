package io.nificdc.connectors.sql;

import static io.nificdc.connectors.sql.MergeSql.DELETED;
import static io.nificdc.connectors.sql.MergeSql.IS_DELETE;
import static io.nificdc.connectors.sql.MergeSql.NEWEST_FIRST;
import static io.nificdc.connectors.sql.MergeSql.OFFSET;
import static io.nificdc.connectors.sql.MergeSql.ORDINAL;
import static io.nificdc.connectors.sql.MergeSql.UPDATED_AT;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import io.nificdc.api.destination.ComparisonRequest;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.mapping.TableMapping;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Each key takes its newest change. A delete keeps the row's last values. */
final class KeyedMerge implements RowMerge {
    /** These do not come back from text as they were, or have no order. */
    private static final Set<ColumnType> UNBOUNDED = Set.of(ColumnType.DOUBLE, ColumnType.BOOLEAN, ColumnType.JSON);

    private static final String KEPT = Quotes.name("_CDC_KEPT");

    private final Session session;
    private final Dialect dialect;
    private final TableMapping mapping;
    private final MergeSql sql;
    private final List<Column> key;
    private final List<String> values;
    private final String keys;
    private final String sameKey;
    private final String differs;
    private final SignedZeros zeros;
    private final boolean deletesByKeyAlone;

    KeyedMerge(Session session, Dialect dialect, TableMapping mapping, MergeSql sql) {
        this.session = session;
        this.dialect = dialect;
        this.mapping = mapping;
        this.sql = sql;
        key = mapping.schema().keyColumns();
        List<String> keyNames = MergeSql.quoted(key);
        values = sql.all.stream().filter(column -> !keyNames.contains(column)).toList();
        keys = sql.keys;
        deletesByKeyAlone = mapping.spec().source().has(SourceTableSchema.Trait.DELETES_BY_KEY_ALONE);
        sameKey = keyNames.stream().map(name -> "t." + name + " = s." + name).collect(joining(" AND "));
        differs = ExactEquality.orDiffers(mapping.schema().columns().stream()
                .filter(column -> !column.key() || ExactEquality.isLoose(column))
                .toList());
        zeros = new SignedZeros(session, mapping, sql, sameKey);
    }

    @Override
    public List<Column> compared() {
        return key;
    }

    @Override
    public List<Column> bounded() {
        return key.stream()
                .filter(column -> dialect.has(Dialect.Trait.SKIPS_PARTITIONS) && !UNBOUNDED.contains(column.type()))
                .toList();
    }

    @Override
    public void publish(Merge.Opening.Snapshot snapshot, TargetTable before, boolean masked) throws SQLException {
        boolean keysRepeat = keysMayRepeat(sql.load);
        String rows = converted(sql.load, keysRepeat);
        if (session.queryLong(sql.countRows()) == 0) {
            session.execute("INSERT INTO " + sql.target + " " + sql.insertInto + " SELECT "
                    + sql.insertedValues("FALSE") + " FROM " + rows + " AS s"
                    + (dialect.has(Dialect.Trait.SKIPS_PARTITIONS) ? " ORDER BY " + keys : ""));
        } else {
            if (before.hasOtherKeyThan(mapping)) {
                // Under a new key, several old rows can share one value, and a merge would bring them all to life.
                session.execute(removeRepeatedKeys());
            }
            session.execute(sql.deleteLiveRows() + " AND NOT EXISTS (SELECT 1 FROM " + sql.load + " AS s WHERE "
                    + sameKey + ")");
            zeros.clearOldZeros(rows);
            session.execute(merge(rows, values, "", masked ? "" : " AND (t." + DELETED + differs + ")", "FALSE"));
        }
        if (before.exists() && dialect.has(Dialect.Trait.HAS_POLICIES)) {
            requireNoneHidden(session.queryLong(countHidden(sql.load, "")));
        }
        if (keysRepeat && session.queryLong(sql.countLiveRows()) < snapshot.rows()) {
            throw TableException.fail(
                    mapping.source(),
                    "some of its rows share a key (" + keys + "), and would become one. "
                            + (mapping.spec().columnSelection().key().isEmpty()
                                    ? "Make it unique at the source"
                                    : "Name a unique key in Table Key Configuration JSON, or none"));
        }
    }

    /** A chunk that was read twice leaves its keys twice. Asking is cheaper than always choosing one, unless a copy may arrive at any moment. */
    private boolean keysMayRepeat(String staged) throws SQLException {
        return dialect.has(Dialect.Trait.READS_COMMITTED)
                || session.queryLong("SELECT count(*) FROM (" + sql.repeatedKeys(staged) + ")") > 0;
    }

    private String converted(String staged, boolean keysRepeat) {
        return "(SELECT " + sql.converted + " FROM "
                + (keysRepeat
                        ? MergeSql.onePer(
                                keys,
                                staged,
                                ExactEquality.anyOrder(keys, mapping.schema().columns()))
                        : staged)
                + ")";
    }

    private String removeRepeatedKeys() {
        return "DELETE FROM " + sql.target + " AS t USING (" + sql.repeatedKeys(sql.target) + ") AS s WHERE " + sameKey;
    }

    @Override
    public Optional<ComparisonRequest.Finding> compare(ComparisonRequest comparison, long upTo, Optional<String> kept)
            throws SQLException {
        KeyedComparison differences =
                new KeyedComparison(session, sql, MergeSql.quoted(key), comparison, sameKey, differs, kept);
        String rows = converted(sql.scan(comparison), keysMayRepeat(sql.scan(comparison)));
        Optional<ComparisonRequest.Finding> finding = differences.find(rows);
        if (comparison.repairs()
                && finding.filter(found -> found.differences() > 0).isPresent()) {
            String quiet = "(SELECT * FROM " + rows + " AS s WHERE " + differences.isQuiet("s") + ")";
            session.execute(removeRepeatedKeys() + " AND " + differences.isQuiet("s"));
            session.execute(sql.flagRows() + " WHERE " + differences.isExtra());
            zeros.clearOldZeros(quiet);
            session.execute(merge(
                    quiet, values, "", " AND (t." + DELETED + " IS DISTINCT FROM FALSE" + differs + ")", "FALSE"));
            if (dialect.has(Dialect.Trait.HAS_POLICIES)) {
                requireNoneHidden(session.queryLong(countHidden(quiet, "")));
            }
        }
        return finding;
    }

    @Override
    public long apply(String changes, Object[] range) throws SQLException {
        UnchangedValues unchanged = new UnchangedValues(session, mapping, sql, changes);
        unchanged.requireRows(sameKey + inKeyRange(), range);
        long written = write(
                withValues(changes),
                values.stream().filter(not(unchanged.columns()::contains)).toList(),
                range);
        unchanged.writeKnown(sameKey + inKeyRange(), range);
        if (!deletesByKeyAlone) {
            return written;
        }
        long flagged = session.execute(
                sql.flagRows() + " FROM "
                        + MergeSql.onePer(
                                keys,
                                "(SELECT " + keys + ", " + OFFSET + ", " + ORDINAL + ", " + IS_DELETE + " FROM "
                                        + changes + ")",
                                NEWEST_FIRST)
                        + " AS s WHERE s." + IS_DELETE + " AND NOT t." + DELETED + " AND " + sameKey + inKeyRange(),
                range);
        return flagged == 0 || written == 0
                ? flagged + written
                : session.queryLong("SELECT count(*) FROM (SELECT DISTINCT " + keys + " FROM " + changes + ")");
    }

    private String withValues(String changes) {
        return deletesByKeyAlone ? "(SELECT * FROM " + changes + " WHERE NOT " + IS_DELETE + ")" : changes;
    }

    private long write(String changes, List<String> updated, Object[] range) throws SQLException {
        zeros.removeOldKeys(newest(changes));
        return dialect.has(Dialect.Trait.SLOW_UPDATES)
                ? replace(changes, updated)
                : session.execute(merge(newest(changes), updated, inKeyRange(), "", "s." + IS_DELETE), range);
    }

    private String newest(String changes) {
        return "(SELECT " + sql.converted + ", " + IS_DELETE + " FROM " + MergeSql.onePer(keys, changes, NEWEST_FIRST)
                + ")";
    }

    /** Does what the merge does. A changed row takes along the columns that an update would leave alone, users' own too. */
    private long replace(String changes, List<String> updated) throws SQLException {
        String written = updated.stream().map(column -> column + ", ").collect(joining()) + UPDATED_AT + ", " + DELETED;
        session.execute("CREATE OR REPLACE TEMPORARY TABLE " + KEPT + " AS SELECT t.* EXCLUDE (" + written + ") FROM "
                + sql.target + " AS t SEMI JOIN " + changes + " AS s ON " + sameKey);
        long replaced = session.execute("DELETE FROM " + sql.target + " AS t USING " + KEPT + " AS s WHERE " + sameKey);
        Function<String, String> newestAmong = join ->
                newest("(SELECT s.* FROM " + changes + " AS s " + join + " JOIN " + KEPT + " AS t ON " + sameKey + ")")
                        + " AS s";
        if (replaced > 0) {
            session.execute("INSERT INTO " + sql.target + " BY NAME SELECT t.*, "
                    + updated.stream().map(column -> "s." + column + ", ").collect(joining()) + sql.now + " AS "
                    + UPDATED_AT + ", s." + IS_DELETE + " AS " + DELETED + " FROM " + newestAmong.apply("SEMI")
                    + " JOIN " + KEPT + " AS t ON " + sameKey);
        }
        return replaced
                + session.execute("INSERT INTO " + sql.target + " " + sql.insertInto + " SELECT "
                        + sql.insertedValues("s." + IS_DELETE) + " FROM " + newestAmong.apply("ANTI"));
    }

    @Override
    public long countLiveRows(String changes, Object[] range) throws SQLException {
        String hidden = dialect.has(Dialect.Trait.HAS_POLICIES)
                ? "(" + countHidden(withValues(changes), inKeyRange()) + ")"
                : "0";
        return session.query(
                        sql.countLiveRows() + ", " + hidden,
                        row -> {
                            requireNoneHidden(row.getLong(2));
                            return row.getLong(1);
                        },
                        range)
                .getFirst();
    }

    private String countHidden(String written, String range) {
        return "SELECT count(*) FROM " + written + " AS s LEFT JOIN " + sql.target + " AS t ON " + sameKey + range
                + " WHERE t." + DELETED + " IS NULL";
    }

    /** A merge would insert a row again each time that it fails to find it. */
    private void requireNoneHidden(long hidden) {
        if (hidden > 0) {
            throw TableException.hold(
                    mapping.source(),
                    "a row access policy, or a masking policy on its key, hides rows of " + mapping.target()
                            + " from the connector. Change the policy so that the connector's role sees every row and value");
        }
    }

    private String inKeyRange() {
        return bounded().stream()
                .map(column -> {
                    String end = "CAST(? AS " + dialect.type(column.type()) + ")";
                    return " AND t." + Quotes.name(column.name()) + " BETWEEN " + end + " AND " + end;
                })
                .collect(joining());
    }

    private String merge(String rows, List<String> updated, String range, String updateCondition, String deleted) {
        String assignments =
                updated.stream().map(column -> column + " = s." + column + ", ").collect(joining());
        return "MERGE INTO " + sql.target + " AS t USING " + rows + " AS s ON " + sameKey + range
                + " WHEN MATCHED" + updateCondition + " THEN UPDATE SET " + assignments + UPDATED_AT + " = " + sql.now
                + ", " + DELETED + " = " + deleted
                + " WHEN NOT MATCHED THEN INSERT " + sql.insertInto + " VALUES (" + sql.insertedValues(deleted) + ")";
    }
}
