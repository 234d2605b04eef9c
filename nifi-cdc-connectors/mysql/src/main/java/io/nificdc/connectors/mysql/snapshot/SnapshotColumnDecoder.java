package io.nificdc.connectors.mysql.snapshot;

import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.RowWriter;
import io.nificdc.api.support.Utf8Buffer;
import io.nificdc.connectors.mysql.ddl.DeclaredColumn;
import io.nificdc.connectors.mysql.server.Charsets;
import io.nificdc.connectors.mysql.server.MySqlServer;
import io.nificdc.connectors.mysql.value.ByteCursor;
import io.nificdc.connectors.mysql.value.Decimals;
import io.nificdc.connectors.mysql.value.GeometryText;
import io.nificdc.connectors.mysql.value.TextDecoder;
import io.nificdc.connectors.mysql.value.VectorText;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Selects one column in a scan, and decodes its values. {@link #of} has a case for each MySQL type, and must give the
 * same values as {@code BinlogColumnDecoder} does for the log. Most values are selected as bytes, so that the driver
 * interprets nothing.
 *
 * @param selected the SQL expression that selects the value
 * @param maxBytes the largest size of a value
 * @param literal how a key value is written back into SQL
 * @param shrinkage the factor by which a decoded value can be smaller than it is on the server
 */
record SnapshotColumnDecoder(
        String name, ColumnType type, String selected, long maxBytes, Reader reader, Literal literal, int shrinkage) {
    private static final Set<String> NEVER_SHRINK = Set.of("utf8mb4", "utf8mb3", "latin1", "ascii");
    private static final int MAX_SHRINKAGE = 4;
    private static final long SMALL = 80;
    private static final long MAX_LABEL_BYTES = 1024;
    private static final long MAX_SMALL_BYTES = 256 * 1024;
    private static final long UNBOUNDED = 1L << 32;

    @FunctionalInterface
    interface Reader {
        void read(ResultSet result, int index, Utf8Buffer scratch, RowWriter row) throws SQLException;
    }

    @FunctionalInterface
    private interface BytesReader {
        void read(byte[] value, Utf8Buffer scratch, RowWriter row);
    }

    /** Builds an expression with which the server prints a value as a literal that sorts as the column does. */
    @FunctionalInterface
    interface Literal {
        String of(String column);
    }

    private static final Literal NUMBER = column -> "CONCAT(" + column + " + 0)";
    private static final Literal QUOTED = column -> "QUOTE(" + column + ")";
    private static final Literal APPROXIMATE =
            column -> "CONCAT(" + column + " * 1e0, IF(LOCATE('e', " + column + " * 1e0), '', 'e0'))";

    /** Returns whether a value may be too large to be fetched along with other rows. */
    boolean canBeLarge() {
        return maxBytes > MAX_SMALL_BYTES;
    }

    /** Returns an SQL expression for a value's size that the server can evaluate cheaply. */
    String storedBytes() {
        return (type.equals(ColumnType.JSON) ? "JSON_STORAGE_SIZE(" : "LENGTH(") + MySqlServer.quote(name) + ")";
    }

    private SnapshotColumnDecoder(
            String name, ColumnType type, String selected, long maxBytes, Reader reader, Literal literal) {
        this(name, type, selected, maxBytes, reader, literal, 1);
    }

    static SnapshotColumnDecoder of(DeclaredColumn declared, Charsets charsets) {
        String name = declared.name();
        ColumnType type = declared.column().type();
        String column = MySqlServer.quote(name);
        String asBytes = "CAST(" + column + " AS BINARY)";
        Literal hex = quoted -> "CONCAT('_" + declared.charset() + " X''', HEX(" + quoted + "), '''')";
        Reader asItIs = bytes((value, scratch, row) -> row.writeBytes(value));
        return switch (declared.family()) {
            case INTEGER ->
                type.equals(ColumnType.UNSIGNED_LONG)
                        ? decimal(name, type, new Decimals(type.precision(), 0), asBytes)
                        : integer(name, type, column);
            case YEAR -> integer(name, type, column + " + 0");
            case DECIMAL -> decimal(name, type, new Decimals((int) declared.size(), declared.scale()), asBytes);
            // The server would round a plainly selected FLOAT to six digits.
            case FLOAT ->
                new SnapshotColumnDecoder(
                        name, type, column + " * 1e0", SMALL, SnapshotColumnDecoder::readDouble, APPROXIMATE);
            case DATE -> temporal(name, type, asBytes, TemporalText::writeDate);
            case TIME -> temporal(name, type, asBytes, TemporalText::writeTime);
            case DATETIME, TIMESTAMP -> temporal(name, type, asBytes, TemporalText::writeDateTime);
            case BIT ->
                new SnapshotColumnDecoder(
                        name,
                        type,
                        asBytes,
                        SMALL,
                        bytes((value, scratch, row) ->
                                scratch.append(HexFormat.of().formatHex(value)).moveTo(row)),
                        NUMBER);
            case TEXT -> text(declared, declared.maxValueBytes(), asBytes, charsets, hex);
            // ENUM and SET sort by their number, not by their labels.
            case ENUM, SET ->
                text(
                        declared,
                        MAX_LABEL_BYTES
                                * (declared.family() == DeclaredColumn.Family.SET
                                        ? declared.labels().size()
                                        : 1),
                        asBytes,
                        charsets,
                        NUMBER);
            case BINARY -> new SnapshotColumnDecoder(name, type, asBytes, declared.maxValueBytes(), asItIs, hex);
            case JSON -> new SnapshotColumnDecoder(name, type, asBytes, UNBOUNDED, asItIs, hex);
            case GEOMETRY ->
                new SnapshotColumnDecoder(
                        name,
                        type,
                        asBytes,
                        UNBOUNDED,
                        bytes((value, scratch, row) -> GeometryText.write(new ByteCursor(value), scratch, row)),
                        hex,
                        MAX_SHRINKAGE);
            case VECTOR ->
                new SnapshotColumnDecoder(
                        name,
                        type,
                        asBytes,
                        declared.maxValueBytes(),
                        bytes((value, scratch, row) -> VectorText.write(new ByteCursor(value), scratch, row)),
                        hex);
            case UNKNOWN -> throw new IllegalArgumentException(declared.type());
        };
    }

    private static SnapshotColumnDecoder integer(String name, ColumnType type, String selected) {
        return new SnapshotColumnDecoder(name, type, selected, SMALL, SnapshotColumnDecoder::readLong, NUMBER);
    }

    private static SnapshotColumnDecoder decimal(String name, ColumnType type, Decimals decimal, String selected) {
        return new SnapshotColumnDecoder(
                name, type, selected, SMALL, bytes((value, scratch, row) -> decimal.writeText(value, row)), NUMBER);
    }

    private static SnapshotColumnDecoder temporal(
            String name, ColumnType type, String selected, BiConsumer<byte[], RowWriter> writer) {
        return new SnapshotColumnDecoder(
                name, type, selected, SMALL, bytes((value, scratch, row) -> writer.accept(value, row)), QUOTED);
    }

    private static SnapshotColumnDecoder text(
            DeclaredColumn declared, long maxBytes, String selected, Charsets charsets, Literal literal) {
        TextDecoder decoder = charsets.forName(declared.charset());
        return new SnapshotColumnDecoder(
                declared.name(),
                ColumnType.TEXT,
                selected,
                maxBytes,
                bytes((value, scratch, row) -> decoder.write(value, 0, value.length, scratch, row)),
                literal,
                NEVER_SHRINK.contains(declared.charset()) ? 1 : MAX_SHRINKAGE);
    }

    private static Reader bytes(BytesReader reader) {
        return (result, index, scratch, row) -> {
            byte[] value = result.getBytes(index);
            if (value == null) {
                row.writeNull();
            } else {
                reader.read(value, scratch, row);
            }
        };
    }

    private static void readLong(ResultSet result, int index, Utf8Buffer unused, RowWriter row) throws SQLException {
        long value = result.getLong(index);
        if (result.wasNull()) {
            row.writeNull();
        } else {
            row.writeLong(value);
        }
    }

    private static void readDouble(ResultSet result, int index, Utf8Buffer unused, RowWriter row) throws SQLException {
        double value = result.getDouble(index);
        if (result.wasNull()) {
            row.writeNull();
        } else {
            row.writeDouble(value);
        }
    }
}
