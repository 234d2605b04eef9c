package io.nificdc.lab.bench;

import static java.util.stream.Collectors.joining;

import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.servers.copy.Copy;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.servers.postgresql.LocalPostgres;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The row count of {@link Orders} tables and the sum of their rows' hashes. Source and destination each format and
 * hash their own values.
 */
record OrdersDigest(long rows, long sum) {
    private static final List<String> PLAIN = List.of("id", "customer_id", "quantity", "amount", "status", "email");

    static OrdersDigest inSource(LocalMySql mysql, List<Orders> tables, Function<Orders, String> condition)
            throws SQLException {
        try (Session session = mysql.admin()) {
            return of(
                    session,
                    tables,
                    table -> "SELECT MD5(CONCAT_WS('|', " + String.join(", ", PLAIN)
                            + ", IFNULL(note, 'NULL'), TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM created_at)), CONCAT(updated_at, '+00'), attrs)) FROM "
                            + table.id() + " WHERE " + condition.apply(table));
        }
    }

    static OrdersDigest inSource(LocalMySql mysql, List<Orders> tables) throws SQLException {
        return inSource(mysql, tables, table -> "TRUE");
    }

    static OrdersDigest inSource(LocalPostgres postgres, Orders orders) throws SQLException {
        try (Session session = postgres.admin()) {
            return of(
                    session,
                    List.of(orders),
                    table -> "SELECT md5(concat_ws('|', " + String.join(", ", PLAIN)
                            + ", coalesce(note, 'NULL'), created_at, updated_at, attrs)) FROM " + table.id());
        }
    }

    void requireIn(Copy copy, List<Orders> tables) throws SQLException, IOException, InterruptedException {
        Function<String, String> text = column -> copy.asText(Quotes.name(column));
        String row = Stream.concat(
                        PLAIN.stream().map(text),
                        Stream.of(
                                "CASE WHEN \"note\" IS NULL THEN 'NULL' WHEN TRUE THEN \"note\" END",
                                text.apply("created_at"),
                                text.apply("updated_at"),
                                copy.asJson("\"attrs\"")))
                .collect(joining(" || '|' || "));
        try (Session session = copy.open()) {
            OrdersDigest found = of(
                    session,
                    tables,
                    table ->
                            "SELECT MD5(" + row + ") FROM " + copy.table(table.id()) + " WHERE NOT _SNOWFLAKE_DELETED");
            if (!found.equals(this)) {
                throw new IllegalStateException("The copy differs from the source: " + found + " is not " + this);
            }
        }
    }

    /** Checks the number of soft-deleted rows. The copy must have been loaded before the table's first change. */
    static void requireFlagged(Copy copy, Orders table) throws SQLException, IOException, InterruptedException {
        try (Session session = copy.open()) {
            long flagged =
                    session.queryLong("SELECT count(*) FROM " + copy.table(table.id()) + " WHERE _SNOWFLAKE_DELETED");
            if (flagged != table.deletes()) {
                throw new IllegalStateException("The copy has " + flagged + " deleted rows, not " + table.deletes());
            }
        }
    }

    private static OrdersDigest of(Session session, List<Orders> tables, Function<Orders, String> hashes)
            throws SQLException {
        long rows = 0;
        long sum = 0;
        for (Orders table : tables) {
            try (Statement statement = session.connection().createStatement()) {
                statement.setFetchSize(10_000);
                for (ResultSet result = statement.executeQuery(hashes.apply(table)); result.next(); rows++) {
                    sum += Long.parseUnsignedLong(result.getString(1), 0, 16, 16);
                }
            }
        }
        return new OrdersDigest(rows, sum);
    }
}
