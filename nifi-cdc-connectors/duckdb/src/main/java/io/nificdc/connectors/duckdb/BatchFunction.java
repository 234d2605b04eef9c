package io.nificdc.connectors.duckdb;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.RowReader;
import io.nificdc.api.model.TableSchema;
import io.nificdc.connectors.jdbc.Session;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkWriter;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBLogicalType;
import org.duckdb.DuckDBTableFunction;
import org.duckdb.DuckDBTableFunctionBindInfo;
import org.duckdb.DuckDBTableFunctionBuilder;
import org.duckdb.DuckDBTableFunctionCallInfo;
import org.duckdb.DuckDBTableFunctionInitInfo;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/**
 * Feeds batches to DuckDB a column vector at a time, through a table function. DuckDB's appender API is four times
 * slower.
 */
final class BatchFunction implements DuckDBTableFunction<BatchFunction.Scan, Boolean, Boolean> {
    private static final String NAME = "cdc_batch";
    private static final int MAX_VECTOR_BYTES = 4 * 1024 * 1024;
    private static final Map<Long, Scan> SCANS = new ConcurrentHashMap<>();
    private static final AtomicLong SCAN_IDS = new AtomicLong();

    private final LargeRowsMarker largeRows;

    private BatchFunction(LargeRowsMarker largeRows) {
        this.largeRows = largeRows;
    }

    static void register(Connection connection, LargeRowsMarker largeRows) throws SQLException {
        try (DuckDBTableFunctionBuilder builder = DuckDBFunctions.tableFunction()) {
            builder.withName(NAME)
                    .withParameter(long.class)
                    .withFunction(new BatchFunction(largeRows))
                    .register(connection);
        }
    }

    static void insert(Session session, String table, TableSchema schema, RowReader rows)
            throws SQLException, IOException {
        long id = SCAN_IDS.incrementAndGet();
        Scan scan = new Scan(schema, rows);
        String values = IntStream.range(0, scan.types.length)
                .mapToObj(i -> toColumnType(scan.types[i], "c" + i))
                .collect(joining(", "));
        SCANS.put(id, scan);
        try {
            session.execute("INSERT INTO " + table + " SELECT " + values + " FROM " + NAME + "(" + id + ")");
        } catch (SQLException e) {
            scan.rethrowFailure();
            throw e;
        } finally {
            SCANS.remove(id);
        }
    }

    /** Only numbers and text are cheap to write to a vector, so the other types are converted from them in SQL. */
    private static String toColumnType(ColumnType type, String vector) {
        return switch (type.kind()) {
            case BOOLEAN, INT, LONG, DOUBLE, UNSIGNED_LONG, DECIMAL, TEXT, JSON -> vector;
            case BINARY -> "from_base64(" + vector + ")";
            case DATE ->
                unlessInfinite(vector, ColumnType.INFINITE_DAYS, "DATE '1970-01-01' + CAST(" + vector + " AS INTEGER)");
            case TIME ->
                "CASE " + vector + " WHEN " + ColumnType.MICROS_PER_DAY
                        + " THEN TIME '24:00:00' ELSE TIME '00:00:00' + to_microseconds(" + vector + ") END";
            case DATETIME -> unlessInfinite(vector, ColumnType.INFINITE_MICROS, "make_timestamp(" + vector + ")");
            case INSTANT -> unlessInfinite(vector, ColumnType.INFINITE_MICROS, "make_timestamptz(" + vector + ")");
        };
    }

    private static String unlessInfinite(String vector, long infinite, String finite) {
        return "CASE " + vector + " WHEN " + infinite + " THEN 'infinity' WHEN " + -infinite + " THEN '-infinity' ELSE "
                + finite + " END";
    }

    private static DuckDBLogicalType vectorType(ColumnType type) throws SQLException {
        return switch (type.kind()) {
            case BOOLEAN -> DuckDBLogicalType.of(DuckDBColumnType.BOOLEAN);
            case INT, LONG, DATE, TIME, DATETIME, INSTANT -> DuckDBLogicalType.of(DuckDBColumnType.BIGINT);
            case DOUBLE -> DuckDBLogicalType.of(DuckDBColumnType.DOUBLE);
            case UNSIGNED_LONG, DECIMAL -> DuckDBLogicalType.decimal(type.precision(), type.scale());
            case TEXT, JSON, BINARY -> DuckDBLogicalType.of(DuckDBColumnType.VARCHAR);
        };
    }

    @Override
    public Scan bind(DuckDBTableFunctionBindInfo info) throws SQLException {
        Scan scan = requireNonNull(SCANS.get(info.getParameter(0).getLong()));
        for (int i = 0; i < scan.types.length; i++) {
            try (DuckDBLogicalType type = vectorType(scan.types[i])) {
                info.addResultColumn("c" + i, type);
            }
        }
        return scan;
    }

    @Override
    public Boolean init(DuckDBTableFunctionInitInfo info) {
        info.setMaxThreads(1);
        return true;
    }

    @Override
    public long apply(DuckDBTableFunctionCallInfo call, DuckDBDataChunkWriter chunk) throws IOException {
        Scan scan = call.getBindData();
        try {
            return scan.fill(chunk, largeRows);
        } catch (DuckDBFunctions.FunctionException refusedValue) {
            throw refusedValue;
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            // DuckDB would pass the exception to the caller only as text inside an SQLException.
            scan.failure = e;
            throw e;
        }
    }

    static final class Scan {
        private final ColumnType[] types;
        private final RowReader rows;
        private volatile @Nullable Throwable failure;

        Scan(TableSchema schema, RowReader rows) {
            this.types = schema.columns().stream().map(Column::type).toArray(ColumnType[]::new);
            this.rows = rows;
        }

        private void rethrowFailure() throws IOException {
            Throwable thrown = failure;
            if (thrown instanceof IOException unreadable) {
                throw unreadable;
            }
            if (thrown != null) {
                throw new UnavailableException("A batch could not be read: " + thrown, thrown);
            }
        }

        private int fill(DuckDBDataChunkWriter chunk, LargeRowsMarker largeRows) throws IOException {
            int capacity = (int) chunk.capacity();
            DuckDBWritableVector[] vectors = new DuckDBWritableVector[types.length];
            Arrays.setAll(vectors, chunk::vector);
            byte[][][] texts = new byte[types.length][][];
            int row = 0;
            for (long bytes = 0; row < capacity && bytes < MAX_VECTOR_BYTES && rows.nextRow(); row++) {
                long before = bytes;
                for (int column = 0; column < types.length; column++) {
                    byte[] text = readValue(types[column], vectors[column], row);
                    if (text != null) {
                        if (texts[column] == null) {
                            texts[column] = new byte[capacity][];
                        }
                        texts[column][row] = text;
                        bytes += text.length;
                    }
                }
                largeRows.noteRow(bytes - before);
            }
            for (int column = 0; column < types.length; column++) {
                if (texts[column] != null) {
                    vectors[column].setStringUtf8Batch(0, Arrays.copyOf(texts[column], row));
                }
            }
            return row;
        }

        /** Sets a value in its vector. Text is returned instead, because it is set for all rows in one native call. */
        private byte @Nullable [] readValue(ColumnType type, DuckDBWritableVector vector, int row) throws IOException {
            if (rows.nextIsNull()) {
                vector.setNull(row);
                return null;
            }
            switch (type.kind()) {
                case BOOLEAN -> vector.setBoolean(row, rows.readBoolean());
                case INT, LONG, DATE, TIME, DATETIME, INSTANT -> vector.setLong(row, rows.readLong());
                case DOUBLE -> vector.setDouble(row, rows.readDouble());
                case UNSIGNED_LONG, DECIMAL -> vector.setBigDecimal(row, rows.readDecimal(type.scale()));
                case TEXT, JSON -> {
                    return rows.readBytes();
                }
                case BINARY -> {
                    return Base64.getEncoder().encode(rows.readBytes());
                }
            }
            return null;
        }
    }
}
