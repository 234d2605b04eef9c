package io.nificdc.connectors.sql;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.warehouse.ExistingColumn;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Makes sure that a merge reads from a journal what was written to it. */
record JournalChecks(Session session, Warehouse warehouse, TableMapping mapping) {
    /** The journal lacks changes that it is known to have been sent. They may yet come into view. */
    static final class Incomplete extends SQLException {
        private static final long serialVersionUID = 1L;

        Incomplete(TableId journal) {
            super(journal + " lacks changes that were written to it");
        }
    }

    /** The load table has the same schema's defaults as the journal. */
    void requireExact(List<Column> compared) throws SQLException {
        for (TableId table : List.of(mapping.journal(warehouse.dialect()), mapping.target())) {
            Map<String, ExistingColumn> columns = warehouse.columns(session, table);
            for (Column key : compared) {
                ExistingColumn column = columns.get(key.name());
                if (column != null && column.collated()) {
                    throw TableException.fail(
                            mapping.source(),
                            "in " + table + " its column " + key.name()
                                    + " has a collation, which would merge distinct rows. Drop that table, and unset the default collation of its schema");
                }
            }
        }
    }

    /**
     * A policy that a schema's tag hands down masks journals too, and the masks would be copied for good. So a known row
     * is written and looked for. Its offset is before any change, and the next prune takes it away.
     */
    void requirePlainValues() throws SQLException {
        Dialect dialect = warehouse.dialect();
        List<Column> columns = mapping.schema().journal().columns();
        Object[] samples = columns.stream().map(column -> sample(column.type())).toArray();
        Function<Column, String> value = column -> "CAST(? AS " + dialect.type(column.type()) + ")";
        String journal = dialect.table(mapping.journal(warehouse.dialect()));
        session.execute(
                columns.stream().map(value).collect(joining(", ", "INSERT INTO " + journal + " SELECT ", "")), samples);
        String same = columns.stream()
                .map(column -> "s." + Quotes.name(column.name()) + " = " + value.apply(column))
                .collect(joining(" AND "));
        if (session.queryLong("SELECT count(*) FROM " + journal + " AS s WHERE " + same, samples) == 0) {
            throw TableException.hold(
                    mapping.source(),
                    "a policy, perhaps from a tag on the schema or the database, hides values of "
                            + mapping.journal(warehouse.dialect())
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
}
