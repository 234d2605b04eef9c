package io.nificdc.connectors.mysql.snapshot;

import static java.util.stream.Collectors.joining;

import io.nificdc.connectors.mysql.server.MySqlServer;
import io.nificdc.connectors.mysql.value.Utf8Buffer;
import io.nificdc.connectors.sql.Session;
import io.nificdc.core.model.Column;
import io.nificdc.core.model.RowWriter;
import io.nificdc.core.model.TableException;
import io.nificdc.core.model.TableId;
import io.nificdc.core.model.TableSchema;
import io.nificdc.core.source.KeyRange;
import io.nificdc.core.source.SourceTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a table in key ranges. A key is its columns' SQL literals, joined by commas; the server compares them. */
final class MySqlTable implements SourceTable {
    private static final long CHUNK_BYTES = 64L * 1024 * 1024;
    private static final long FETCH_BYTES = 16L * 1024 * 1024;
    /** No such database, column or table; no right to the table or a column; its definition has changed. */
    private static final Set<Integer> TABLE_CHANGED = Set.of(1049, 1054, 1146, 1142, 1143, 1412);

    /** What the server says of a table, apart from its columns. */
    record Facts(TableId id, String timeline, long averageRowBytes, List<String> warnings) {}

    private final MySqlServer server;
    private final Facts facts;
    private final List<SelectedColumn> columns;
    /** In the order of the index. */
    private final List<SelectedColumn> key;

    MySqlTable(MySqlServer server, Facts facts, List<SelectedColumn> columns, List<SelectedColumn> key) {
        this.server = server;
        this.facts = facts;
        this.columns = columns;
        this.key = key;
    }

    @Override
    public TableSchema schema() {
        return new TableSchema(columns.stream()
                .map(column -> new Column(column.name(), column.type(), key.contains(column)))
                .toList());
    }

    @Override
    public String timeline() {
        return facts.timeline;
    }

    @Override
    public List<String> warnings() {
        return facts.warnings;
    }

    @Override
    public KeyRange rangeAfter(@Nullable String after, int rows) {
        long size = Math.clamp(CHUNK_BYTES / Math.max(1, facts.averageRowBytes), 1, rows);
        String keyColumns = key.stream().map(MySqlTable::quoted).collect(joining(", "));
        String literals =
                key.stream().map(column -> column.literal().of(quoted(column))).collect(joining(", "));
        String sql = "SELECT CONCAT_WS(',', " + literals + ") FROM " + from(new KeyRange(after, null)) + " ORDER BY "
                + keyColumns + " LIMIT 1 OFFSET " + (size - 1);
        Optional<String> last = read(session -> session.query(sql, row -> row.getString(1))).stream()
                .findFirst();
        // A key that the server does not find equal to its own literal would be planned for ever.
        return new KeyRange(after, last.filter(found -> !found.equals(after)).orElse(null));
    }

    @Override
    public void copy(KeyRange range, int fetchSize, Supplier<RowWriter> nextRow) {
        String sql = "SELECT " + columns.stream().map(SelectedColumn::selected).collect(joining(", ")) + " FROM "
                + from(range);
        SelectedColumn.Reader[] readers =
                columns.stream().map(SelectedColumn::reader).toArray(SelectedColumn.Reader[]::new);
        long maxRowBytes =
                1 + columns.stream().mapToLong(SelectedColumn::maxBytes).sum();
        Utf8Buffer scratch = new Utf8Buffer();
        read(session -> {
            try (Statement statement = session.connection().createStatement()) {
                statement.setEscapeProcessing(false);
                statement.setFetchSize(Math.clamp(FETCH_BYTES / maxRowBytes, 1, fetchSize));
                try (ResultSet result = statement.executeQuery(sql)) {
                    while (result.next()) {
                        RowWriter row = nextRow.get();
                        for (int i = 0; i < readers.length; i++) {
                            readers[i].read(result, i + 1, scratch, row);
                        }
                    }
                    return requireNoValueLeftOut(statement);
                }
            }
        });
    }

    /** A value that outgrows max_allowed_packet on its way out becomes NULL, with no more than a warning. */
    private boolean requireNoValueLeftOut(Statement statement) throws SQLException {
        for (SQLWarning warning = statement.getWarnings(); warning != null; warning = warning.getNextWarning()) {
            if (warning.getErrorCode() == 1301) {
                throw TableException.fail(
                        facts.id,
                        "a value is larger than the server can send. Run: SET PERSIST max_allowed_packet = 1073741824");
            }
        }
        return true;
    }

    /** The upper bound is the negation of the next range's lower one, so no row falls between them. */
    private String from(KeyRange range) {
        return MySqlServer.quote(facts.id) + " WHERE " + (range.after() == null ? "TRUE" : above(range.after()))
                + (range.upTo() == null ? "" : " AND NOT " + above(range.upTo()));
    }

    /** Spelled out, since MySQL scans the whole index for a row comparison. */
    private String above(String bound) {
        String[] literals = bound.split(",");
        String condition = "(" + quoted(key.getLast()) + " > " + literals[key.size() - 1] + ")";
        for (int i = key.size() - 2; i >= 0; i--) {
            String column = quoted(key.get(i));
            condition = "(" + column + " > " + literals[i] + " OR (" + column + " = " + literals[i] + " AND "
                    + condition + "))";
        }
        return condition;
    }

    private static String quoted(SelectedColumn column) {
        return MySqlServer.quote(column.name());
    }

    private <T> T read(Session.Work<T> work) {
        return server.call(session -> {
            try {
                return work.run(session);
            } catch (SQLException e) {
                if (TABLE_CHANGED.contains(e.getErrorCode())) {
                    throw TableException.reload(facts.id, "it changed during the snapshot: " + e.getMessage());
                }
                if (MySqlServer.isPassing(e)) {
                    throw e;
                }
                throw TableException.fail(facts.id, "the server cannot read it: " + e.getMessage());
            } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
                throw TableException.fail(facts.id, "a value cannot be read: " + e.getMessage());
            }
        });
    }
}
