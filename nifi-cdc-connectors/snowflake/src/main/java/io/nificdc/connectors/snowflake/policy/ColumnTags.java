package io.nificdc.connectors.snowflake.policy;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.snowflake.load.Literals;
import io.nificdc.connectors.sql.dialect.Dialect;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The tags on a table and its columns. Any tag may stand for a masking policy.
 *
 * @param byColumn the full names of the tags that are set on each column itself
 * @param onTable whether the table has a tag, which all its columns inherit
 */
record ColumnTags(Map<String, Set<String>> byColumn, boolean onTable) {
    static ColumnTags read(Session session, Dialect dialect, TableId table) throws SQLException {
        Map<String, Set<String>> byColumn = new HashMap<>();
        List<String> levels = session.query(
                "SELECT COLUMN_NAME, TAG_DATABASE, TAG_SCHEMA, TAG_NAME, LEVEL FROM TABLE("
                        + dialect.schema("INFORMATION_SCHEMA") + ".TAG_REFERENCES_ALL_COLUMNS("
                        + Literals.text(dialect.table(table)) + ", 'table'))",
                row -> {
                    if (row.getString(5).equals("COLUMN")) {
                        byColumn.computeIfAbsent(row.getString(1), column -> new TreeSet<>())
                                .add(Stream.of(row.getString(2), row.getString(3), row.getString(4))
                                        .map(Quotes::name)
                                        .collect(joining(".")));
                    }
                    return row.getString(5);
                });
        return new ColumnTags(byColumn, levels.contains("TABLE"));
    }
}
