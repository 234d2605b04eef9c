package io.nificdc.connectors.snowflake.policy;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.dialect.TableFormat;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.statement.KeyedSql;
import io.nificdc.connectors.sql.statement.MergeSql;
import io.nificdc.connectors.sql.warehouse.ColumnPolicies;
import io.nificdc.connectors.sql.warehouse.ExistingColumn;
import io.nificdc.connectors.sql.warehouse.PolicyGuard;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Finds the masking policies, tags and row access policies that would hide values or rows from the connector. */
public record SnowflakePolicyGuard(Warehouse warehouse) implements PolicyGuard {
    /**
     * A policy that comes from a schema's tag masks journals too, and a merge would store the masks in place of the
     * values. So this writes a known row and queries for it. The row's offset is before any change, and the next prune
     * removes it.
     */
    @Override
    public void requireUnmaskedJournal(Session session, TableMapping mapping) throws SQLException {
        Dialect dialect = warehouse.dialect();
        List<Column> columns = mapping.schema().journal().columns();
        Object[] samples = columns.stream().map(column -> sample(column.type())).toArray();
        Function<Column, String> value = column -> "CAST(? AS " + dialect.type(column.type()) + ")";
        String journal = dialect.table(mapping.journal(dialect));
        session.execute(
                columns.stream().map(value).collect(joining(", ", "INSERT INTO " + journal + " SELECT ", "")), samples);
        String same = columns.stream()
                .map(column -> "s." + Quotes.name(column.name()) + " = " + value.apply(column))
                .collect(joining(" AND "));
        if (session.queryLong("SELECT count(*) FROM " + journal + " AS s WHERE " + same, samples) == 0) {
            throw TableException.hold(
                    mapping.source(),
                    "a policy, perhaps from a tag on the schema or the database, hides values of "
                            + mapping.journal(dialect)
                            + " from the connector. Change it so that the connector's role sees every row and value");
        }
    }

    private static String sample(ColumnType type) {
        return switch (type.kind()) {
            case BOOLEAN -> "true";
            case INT, LONG, DOUBLE -> "-7";
            case UNSIGNED_LONG, DECIMAL -> BigDecimal.valueOf(7, type.scale()).toPlainString();
            case TEXT, JSON, BINARY -> "1234567890123456";
            case DATE -> "2001-02-03";
            case TIME -> "04:05:06";
            case DATETIME, INSTANT -> "2001-02-03 04:05:06";
        };
    }

    /** A tag may begin to mask a journal at any time, and merges would then copy the masks. */
    @Override
    public Optional<Duration> recheckInterval() {
        return Optional.of(Duration.ofHours(1));
    }

    @Override
    public void requireVisible(Session session, KeyedSql sql, String written) throws SQLException {
        requireNoneHidden(sql.table().mapping(), session.queryLong(countHidden(sql, written, "")));
    }

    @Override
    public Optional<String> hiddenRowCount(KeyedSql sql, String written) {
        return Optional.of("(" + countHidden(sql, written, sql.inKeyRange()) + ")");
    }

    private static String countHidden(KeyedSql sql, String written, String range) {
        return "SELECT count(*) FROM " + written + " AS s LEFT JOIN "
                + sql.table().target() + " AS t ON " + sql.sameKey() + range + " WHERE t." + MergeSql.DELETED
                + " IS NULL";
    }

    /** A merge would insert a hidden row again each time that it fails to find it. */
    @Override
    public void requireNoneHidden(TableMapping mapping, long hiddenRows) {
        if (hiddenRows > 0) {
            throw TableException.hold(
                    mapping.source(),
                    "a row access policy, or a masking policy on its key, hides rows of " + mapping.target()
                            + " from the connector. Change the policy so that the connector's role sees every row and value");
        }
    }

    /** A derived change repeats the row's values, so it would store a mask in place of a value. */
    @Override
    public Optional<String> cascadeObstacle(
            Session session, TableFormat format, TableMapping mapping, List<Column> foreignKey) throws SQLException {
        Map<String, ExistingColumn> existing = warehouse.columns(session, mapping.target());
        boolean collated = foreignKey.stream()
                .map(column -> existing.get(column.name()))
                .anyMatch(column -> column != null && column.collated());
        return collated
                        || columnPolicies(session, format, mapping)
                                .mayMaskAny(mapping.schema().names())
                ? Optional.of("its copy has a collation, a masking policy or a tag")
                : Optional.empty();
    }

    @Override
    public ColumnPolicies columnPolicies(Session session, TableFormat format, TableMapping mapping) {
        return new MaskingPolicies(
                session, warehouse, mapping, format.alter(warehouse.dialect().table(mapping.target())));
    }
}
