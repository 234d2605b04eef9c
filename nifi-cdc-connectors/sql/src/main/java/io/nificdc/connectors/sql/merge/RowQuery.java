package io.nificdc.connectors.sql.merge;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.statement.SqlLists;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A query for at most one row about one table, which can share a statement with those of other tables.
 *
 * @param columns how many columns the row has. Queries that share a statement must agree in the type at each position
 * @param answer gets the row's values as text, or an empty list if there is no row
 */
record RowQuery(String sql, Object[] parameters, int columns, Answer answer) {
    @FunctionalInterface
    interface Answer {
        void accept(List<@Nullable String> row) throws SQLException;
    }

    /** Returns a number of a row, with NULL as 0. */
    static long number(List<@Nullable String> row, int index) {
        return Long.parseLong(requireNonNullElse(row.get(index), "0"));
    }

    List<@Nullable String> fetch(Session session) throws SQLException {
        return session.queryFirst(sql, row -> values(row, 1), parameters).orElse(List.of());
    }

    /** Runs queries as one statement, and returns their rows in the same order. */
    static List<List<@Nullable String>> fetchAll(Session session, List<RowQuery> queries) throws SQLException {
        int widest = queries.stream().mapToInt(RowQuery::columns).max().orElseThrow();
        String union = IntStream.range(0, queries.size())
                .mapToObj(i -> "SELECT " + i + ", *" + ", NULL".repeat(widest - queries.get(i).columns) + " FROM ("
                        + queries.get(i).sql + ")")
                .collect(joining(" UNION ALL "));
        List<List<@Nullable String>> rows = new ArrayList<>(Collections.nCopies(queries.size(), List.of()));
        session.query(
                union,
                row -> rows.set(row.getInt(1), queries.get(row.getInt(1)).values(row, 2)),
                SqlLists.parameters(queries, RowQuery::parameters));
        return rows;
    }

    private List<@Nullable String> values(ResultSet row, int firstColumn) throws SQLException {
        List<@Nullable String> values = new ArrayList<>();
        for (int i = 0; i < columns; i++) {
            values.add(row.getString(firstColumn + i));
        }
        return values;
    }
}
