package io.nificdc.standin;

import io.nificdc.connectors.jdbc.Session;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs translated queries and DML on DuckDB, and adds the checks that Snowflake would make. */
record DuckDbStatements(Session engine) {
    StatementResult select(String query) throws SQLException {
        try (Statement statement = engine.connection().createStatement();
                ResultSet result = statement.executeQuery(query)) {
            ResultSetMetaData columns = result.getMetaData();
            List<StatementResult.Heading> headings = new ArrayList<>();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                boolean whole = columns.getColumnTypeName(i).matches("INTEGER|BIGINT|HUGEINT|DECIMAL\\(\\d+,0\\)");
                headings.add(new StatementResult.Heading(
                        columns.getColumnLabel(i).replaceAll("\\^(.)", "$1"), whole ? "fixed" : "text"));
            }
            List<List<@Nullable String>> rows = new ArrayList<>();
            while (result.next()) {
                rows.add(new ArrayList<>());
                for (int i = 1; i <= headings.size(); i++) {
                    rows.getLast().add(result.getString(i));
                }
            }
            return new StatementResult(StatementResult.SELECT, headings, rows);
        }
    }

    /** Returns how many rows changed. Call this in a transaction, because some checks follow the change. */
    long write(String verb, DuckDbTranslation statement) throws SQLException {
        if (verb.equals("MERGE")
                && !engine.query(statement.ambiguousMatches(), row -> true).isEmpty()) {
            throw new SnowflakeError(100090, "42P18", "Duplicate row detected during DML action");
        }
        long changed = engine.execute(statement.text());
        requireLengths(statement.tables.getFirst());
        return changed;
    }

    private void requireLengths(Table table) throws SQLException {
        for (Table.Field field : table.fields) {
            String length = switch (field.type.family()) {
                case VARCHAR -> field.type.size() < DataType.MAX_TEXT_LENGTH ? "length" : "";
                case BINARY -> field.type.size() < DataType.MAX_BINARY_LENGTH ? "octet_length" : "";
                default -> "";
            };
            if (!length.isEmpty()
                    && engine.queryLong("SELECT count(*) FROM " + table.inDuckDb + " WHERE " + length + "("
                                    + field.inDuckDb() + ") > " + field.type.size())
                            > 0) {
                throw SnowflakeError.badData("A value for " + field.name + " is too long and would be truncated");
            }
        }
    }
}
