package io.nificdc.connectors.mysql.snapshot;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.RowWriter;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.ValueLimit;
import io.nificdc.api.source.RowSink;
import io.nificdc.api.support.MemoryBudget;
import io.nificdc.api.support.Utf8Buffer;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.server.MySqlServer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Scans the rows of a key range, or of a whole table. The driver holds whole rows in memory, so the first query
 * returns only the keys of large rows, which are then read one by one. A large row that changes in between is skipped,
 * because the log has that change.
 */
final class ChunkQuery {
    private static final long FETCH_BYTES = 8L * 1024 * 1024;
    private static final long LARGE_ROW_BYTES = 1024 * 1024;
    private static final int ROWS_SKIPPED_PER_LEASE = 1000;
    private static final int TOO_LARGE_TO_SEND = 1301;

    /** A fetch of this size gets one row and the end of the result, so the end needs no second memory lease. */
    private static final int ROW_AND_END = 2;

    /**
     * The first result column holds a large row's key. Columns are read in order, because going back is slow and at
     * times crashes Java 25's JIT.
     */
    private static final int FIRST_VALUE = 2;

    private final TableId table;
    private final List<SnapshotColumnDecoder> columns;
    private final List<SnapshotColumnDecoder> wide;
    private final RowSink rows;
    private final Utf8Buffer scratch = new Utf8Buffer();

    ChunkQuery(TableId table, List<SnapshotColumnDecoder> columns, RowSink rows) {
        this.table = table;
        this.columns = columns;
        this.wide = columns.stream().filter(SnapshotColumnDecoder::canBeLarge).toList();
        this.rows = rows;
    }

    /**
     * Scans a table that has no key by which to find a row again. The session must see one state of the table
     * throughout.
     */
    void copyAll(Session session, String from, int fetchSize) throws SQLException {
        LongAccumulator largest = new LongAccumulator(Math::max, 0);
        copySmallRows(session, from, storedBytes(), fetchSize, bytes -> largest.accumulate(Long.parseLong(bytes)));
        if (largest.get() == 0) {
            return;
        }
        String sizes = wide.stream().map(ChunkQuery::length).collect(joining(", ", "CONCAT_WS(',', ", ")"));
        // With a WHERE, one fetch could scan the whole table and hold its memory lease all that time. So the small
        // rows are selected too, without sizes.
        String values = select(
                "IF(" + isLarge() + ", " + sizes + ", NULL)",
                column -> column.canBeLarge()
                        ? "IF(" + isLarge() + " AND " + length(column) + " <= " + maxValueBytes(column) + ", "
                                + column.selected() + ", NULL)"
                        : column.selected());
        fetchAll(
                session,
                values + " FROM " + from,
                1,
                Math.min(largest.get(), ValueLimit.MAX_ROW_BYTES),
                this::copyNextLargeRow);
    }

    /**
     * Copies the next large row, or stops after many small ones to release the lease. Returns false once the result
     * has ended.
     */
    private boolean copyNextLargeRow(ResultSet result) throws SQLException {
        for (int passed = 0; passed < ROWS_SKIPPED_PER_LEASE; passed++) {
            if (!result.next()) {
                return false;
            }
            String sizes = result.getString(1);
            if (sizes != null) {
                String[] stated = sizes.split(",");
                write(
                        result,
                        readers(column -> Optional.of(Long.parseLong(stated[wide.indexOf(column)]))
                                .filter(size -> size > maxValueBytes(column))));
                break;
            }
        }
        return true;
    }

    private long maxValueBytes(SnapshotColumnDecoder column) {
        return rows.limit().bytesFor(column.type()) * column.shrinkage();
    }

    private String storedBytes() {
        return wide.stream()
                .map(column -> " + IFNULL(" + column.storedBytes() + ", 0)")
                .collect(joining("", "0", ""));
    }

    private String isLarge() {
        return storedBytes() + " > " + LARGE_ROW_BYTES;
    }

    /**
     * Copies the rows that are not large. For each large row, it gives {@code large} the value of the SQL expression
     * {@code mark} instead.
     */
    void copySmallRows(Session session, String from, String mark, int fetchSize, Consumer<String> large)
            throws SQLException {
        String isLarge = isLarge();
        String values = select(
                "IF(" + isLarge + ", " + mark + ", NULL)",
                column -> column.canBeLarge()
                        ? "IF(" + isLarge + ", NULL, " + column.selected() + ")"
                        : column.selected());
        long rowBytes = 1
                + (wide.isEmpty() ? 0 : LARGE_ROW_BYTES)
                + columns.stream()
                        .filter(column -> !column.canBeLarge())
                        .mapToLong(SnapshotColumnDecoder::maxBytes)
                        .sum();
        SnapshotColumnDecoder.Reader[] readers = readers(column -> Optional.empty());
        query(
                session,
                values + " FROM " + from,
                Math.clamp(FETCH_BYTES / rowBytes, 1, fetchSize),
                FETCH_BYTES,
                result -> {
                    String marked = result.getString(1);
                    if (marked == null) {
                        write(result, readers);
                    } else {
                        large.accept(marked);
                    }
                });
    }

    /** {@code oversized} gives the size of each value that has been left on the server. */
    private SnapshotColumnDecoder.Reader[] readers(Function<SnapshotColumnDecoder, Optional<Long>> oversized) {
        return columns.stream()
                .map(column -> Optional.of(column)
                        .filter(SnapshotColumnDecoder::canBeLarge)
                        .flatMap(oversized)
                        .<SnapshotColumnDecoder.Reader>map(
                                size -> (result, index, unused, row) -> row.writeOversized(size))
                        .orElse(column.reader()))
                .toArray(SnapshotColumnDecoder.Reader[]::new);
    }

    /** Returns a row with the sizes of its values, or nothing if the row has gone. */
    List<LargeRow> measure(Session session, String from) throws SQLException {
        List<LargeRow> found = new ArrayList<>();
        query(session, select("NULL", ChunkQuery::length) + " FROM " + from, 1, 0, result -> {
            Map<SnapshotColumnDecoder, Long> sizes = new HashMap<>();
            for (SnapshotColumnDecoder column : wide) {
                sizes.put(column, result.getLong(FIRST_VALUE + columns.indexOf(column)));
            }
            found.add(new LargeRow(from, sizes));
        });
        return found;
    }

    private static String length(SnapshotColumnDecoder column) {
        return column.canBeLarge() ? "IFNULL(LENGTH(" + MySqlServer.quote(column.name()) + "), 0)" : "0";
    }

    final class LargeRow {
        private final String from;
        private final Map<SnapshotColumnDecoder, Long> sizes;
        private final Set<SnapshotColumnDecoder> oversized = new HashSet<>();

        private LargeRow(String from, Map<SnapshotColumnDecoder, Long> sizes) {
            this.from = from;
            this.sizes = sizes;
            long room = ValueLimit.MAX_ROW_BYTES;
            for (SnapshotColumnDecoder column : wide) {
                long least = size(column) / column.shrinkage();
                if (least > Math.min(room, rows.limit().bytesFor(column.type()))) {
                    oversized.add(column);
                } else {
                    room -= least;
                }
            }
        }

        private long bytesToRead() {
            return wide.stream()
                    .filter(column -> !oversized.contains(column))
                    .mapToLong(this::size)
                    .sum();
        }

        /** Copies the row, but leaves values that are sure to be oversized on the server. */
        void copy(Session session) throws SQLException {
            SnapshotColumnDecoder.Reader[] readers = readers(
                    column -> Optional.of(column).filter(oversized::contains).map(this::size));
            String unchanged = wide.stream()
                    .map(column -> " AND " + length(column) + " = " + size(column))
                    .collect(joining());
            query(
                    session,
                    select("NULL", column -> oversized.contains(column) ? "NULL" : column.selected()) + " FROM " + from
                            + unchanged,
                    ROW_AND_END,
                    bytesToRead(),
                    result -> write(result, readers));
        }

        private long size(SnapshotColumnDecoder column) {
            return sizes.getOrDefault(column, 0L);
        }
    }

    private String select(String first, Function<SnapshotColumnDecoder, String> expression) {
        return columns.stream().map(expression).collect(joining(", ", "SELECT " + first + ", ", ""));
    }

    private void write(ResultSet result, SnapshotColumnDecoder.Reader[] readers) throws SQLException {
        RowWriter row = rows.nextRow();
        for (int i = 0; i < readers.length; i++) {
            readers[i].read(result, FIRST_VALUE + i, scratch, row);
        }
    }

    @FunctionalInterface
    private interface RowHandler {
        void handle(ResultSet row) throws SQLException;
    }

    @FunctionalInterface
    private interface Fetch {
        /** Handles one fetch, and returns false once the result has ended. */
        boolean from(ResultSet result) throws SQLException;
    }

    private void query(Session session, String sql, int fetchSize, long bytesPerFetch, RowHandler handler)
            throws SQLException {
        fetchAll(session, sql, fetchSize, bytesPerFetch, result -> handleFetch(result, fetchSize, handler));
    }

    /**
     * Takes a memory lease for each fetch. One lease for the whole query would block other tasks for as long as a
     * table takes.
     */
    private void fetchAll(Session session, String sql, int fetchSize, long bytesPerFetch, Fetch fetch)
            throws SQLException {
        try (Statement statement = session.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            statement.setFetchSize(fetchSize);
            ResultSet result = null;
            for (boolean more = true; more; ) {
                try (MemoryBudget.Lease unused = rows.reserve(bytesPerFetch)) {
                    result = result == null ? statement.executeQuery(sql) : result;
                    more = fetch.from(result);
                }
            }
            requireNoValueLeftOut(statement);
        }
    }

    /** Handles the rows of one fetch, and returns false once the result has ended. */
    private static boolean handleFetch(ResultSet result, int fetchSize, RowHandler handler) throws SQLException {
        for (int row = 0; row < fetchSize; row++) {
            if (!result.next()) {
                return false;
            }
            handler.handle(result);
        }
        return true;
    }

    /**
     * The server turns a value that exceeds max_allowed_packet into NULL with only a warning, so the warnings are
     * checked.
     */
    private void requireNoValueLeftOut(Statement statement) throws SQLException {
        for (SQLWarning warning = statement.getWarnings(); warning != null; warning = warning.getNextWarning()) {
            if (warning.getErrorCode() == TOO_LARGE_TO_SEND) {
                throw TableException.fail(
                        table,
                        "a value is larger than the server can send. Run: SET PERSIST max_allowed_packet = 1073741824");
            }
        }
    }
}
