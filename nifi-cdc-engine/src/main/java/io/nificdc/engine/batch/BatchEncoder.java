package io.nificdc.engine.batch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.nificdc.api.destination.StagingTable;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.RowReader;
import io.nificdc.api.model.RowWriter;
import io.nificdc.api.model.ValueLimit;
import io.nificdc.api.model.ValueRange;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryData;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Encodes one table's rows as the blocks of an Avro container, without creating an object per row. It also checks each
 * value against the {@link ValueLimit}.
 */
public final class BatchEncoder implements RowWriter {
    private static final int BLOCK_BYTES = 256 * 1024;

    /** The extra room in a block's buffer for the row that fills the block. */
    private static final int SLACK_BYTES = 16 * 1024;
    /** The most bytes that a union branch and a number or length take. */
    private static final int VALUE_OVERHEAD = 12;

    private static final byte NULL_BRANCH = 0;
    private static final byte VALUE_BRANCH = 2;
    private static final byte[] SYNC_MARKER = "nifi-cdc-avro-01".getBytes(US_ASCII);

    private record Block(int rows, byte[] bytes, int size) {}

    private final StagingTable table;
    private final Column[] columns;
    private final RowSizeCheck sizes;
    private final ValueLimit limit;
    private final long[] least;
    private final long[] greatest;
    private final List<Block> blocks = new ArrayList<>();
    private final Map<String, Long> nulled = new TreeMap<>();
    private final Map<String, Long> replaced = new TreeMap<>();

    /** The columns that must become text. They are reported after the last row, so one snapshot serves them all. */
    private final Map<String, ColumnType.Kind> needText = new TreeMap<>();

    private byte[] buffer = new byte[1024];
    private int length;
    private int blockRows;
    private long sealedBytes;
    private long rows;
    private int column;
    private int rowStart;

    /**
     * Why the current row fails its table. This is reported at the row's end, since the message needs the row's key.
     */
    private @Nullable String oversized;

    public BatchEncoder(StagingTable table, ValueLimit limit) {
        this.table = table;
        this.columns = table.schema().columns().toArray(Column[]::new);
        this.sizes = new RowSizeCheck(table, limit);
        this.limit = limit;
        List<ColumnType.Kind> kinds =
                Arrays.stream(columns).map(each -> each.type().kind()).toList();
        this.least = kinds.stream().mapToLong(limit.range()::least).toArray();
        this.greatest = kinds.stream().mapToLong(limit.range()::greatest).toArray();
    }

    public RowWriter nextRow() {
        failIfOversized();
        if (length >= BLOCK_BYTES) {
            sealBlock();
        }
        rows++;
        blockRows++;
        column = 0;
        rowStart = length;
        sizes.beginRow();
        return this;
    }

    /**
     * Must be called after the last row.
     *
     * @throws TableException if that row has an oversized value, or if a column has to become text
     */
    public void endRow() {
        failIfOversized();
        if (!needText.isEmpty()) {
            throw TableException.reloadAsText(table.source(), needText);
        }
    }

    private void failIfOversized() {
        if (oversized != null) {
            String key = EncodedRow.key(table.schema(), buffer, rowStart, length);
            throw TableException.fail(table.source(), "in the row " + key + " of " + table.source() + ", " + oversized);
        }
    }

    public StagingTable table() {
        return table;
    }

    public long rows() {
        return rows;
    }

    public long bytes() {
        return sealedBytes + length;
    }

    /** Returns how many values of each column became NULL. */
    public Map<String, Long> nulled() {
        return nulled;
    }

    /** Returns how many values of each column have a substitute other than NULL. */
    public Map<String, Long> replaced() {
        return replaced;
    }

    @Override
    public void writeNull() {
        if (columns[column].key()) {
            throw TableException.fail(table.source(), "key column " + columns[column].name() + " holds a NULL");
        }
        beginValue(NULL_BRANCH, 0);
    }

    /** Writes NULL even in a key column, for a journal row that is not a change of one row, such as a TRUNCATE. */
    public void leaveNull() {
        beginValue(NULL_BRANCH, 0);
    }

    public void leaveRestOfRowNull() {
        while (column < columns.length) {
            leaveNull();
        }
    }

    @Override
    public void writeUnrepresentable() {
        Column current = columns[column];
        if (current.key()) {
            throw TableException.fail(
                    table.source(),
                    "key column " + current.name()
                            + " holds a zero or impossible date, which the destination cannot store");
        }
        nulled.merge(current.name(), 1L, Long::sum);
        writeNull();
    }

    @Override
    public void writeOutOfRange() {
        Column current = columns[column];
        if (limit.outOfRange() == ValueLimit.OutOfRange.CONVERT_TO_TEXT) {
            needText.put(current.name(), current.type().kind());
        } else if (limit.outOfRange() == ValueLimit.OutOfRange.SET_NULL && !current.key()) {
            nulled.merge(current.name(), 1L, Long::sum);
        } else {
            throw TableException.fail(
                    table.source(),
                    (current.key() ? "key column " : "column ") + current.name()
                            + " has a value that its type cannot hold in the destination. Change the value, or set Out of Range Value Strategy to Convert to Text");
        }
        beginValue(NULL_BRANCH, 0);
    }

    @Override
    public boolean wantsText() {
        return columns[column].type().kind() == ColumnType.Kind.TEXT;
    }

    @Override
    public void writeOversized(long size) {
        Column current = columns[column];
        if (oversized == null && sizes.failsTable(current)) {
            oversized = sizes.explain(current, size);
        }
        nulled.merge(current.name(), 1L, Long::sum);
        beginValue(NULL_BRANCH, 0);
    }

    @Override
    public void writeBoolean(boolean value) {
        beginValue(VALUE_BRANCH, 0);
        length += BinaryData.encodeBoolean(value, buffer, length);
    }

    @Override
    public void writeLong(long value) {
        if (value >= least[column] && value <= greatest[column]) {
            append(value);
        } else if (columns[column].type().isInfinite(value) && !columns[column].key()) {
            // A key is never clamped, because the nearest value could be another row's key.
            replaced.merge(columns[column].name(), 1L, Long::sum);
            append(Math.clamp(value, least[column], greatest[column]));
        } else {
            writeOutOfRange();
        }
    }

    private void append(long value) {
        beginValue(VALUE_BRANCH, 0);
        length += BinaryData.encodeLong(value, buffer, length);
    }

    @Override
    public void writeDouble(double value) {
        beginValue(VALUE_BRANCH, 0);
        length += BinaryData.encodeDouble(value, buffer, length);
    }

    @Override
    public void writeDecimal(long unscaled) {
        beginValue(VALUE_BRANCH, 0);
        int size = (Long.SIZE - Long.numberOfLeadingZeros(unscaled < 0 ? ~unscaled : unscaled)) / 8 + 1;
        length += BinaryData.encodeInt(size, buffer, length);
        for (int shift = (size - 1) * 8; shift >= 0; shift -= 8) {
            buffer[length++] = (byte) (unscaled >> shift);
        }
    }

    @Override
    public void writeDecimal(BigInteger unscaled) {
        byte[] bytes = unscaled.toByteArray();
        append(bytes, 0, bytes.length);
    }

    @Override
    public void writeBytes(byte[] bytes, int offset, int size) {
        if (columns[column].type().kind() == ColumnType.Kind.JSON && limit.range() != ValueRange.ANY) {
            writeJson(bytes, offset, size);
        } else {
            appendUnlessOversized(bytes, offset, size);
        }
    }

    @Override
    public void writeReplacedText(byte[] utf8, int offset, int size) {
        Column current = columns[column];
        if (current.key()) {
            throw TableException.fail(
                    table.source(),
                    "key column " + current.name()
                            + " holds bytes that are no Unicode text, so two keys could become one. Change that value at the source");
        }
        long counted = replaced.getOrDefault(current.name(), 0L);
        writeBytes(utf8, offset, size);
        replaced.put(current.name(), counted + 1);
    }

    private void writeJson(byte[] json, int offset, int size) {
        byte[] quoted = JsonLimits.withHalfPairsQuoted(json, offset, offset + size);
        if ((limit.range() == ValueRange.NARROW && !JsonLimits.survivesParsing(json, offset, offset + size))
                || (quoted != null && columns[column].key())) {
            writeOutOfRange();
        } else if (quoted == null) {
            appendUnlessOversized(json, offset, size);
        } else {
            replaced.merge(columns[column].name(), 1L, Long::sum);
            appendUnlessOversized(quoted, 0, quoted.length);
        }
    }

    private void appendUnlessOversized(byte[] bytes, int offset, int size) {
        if (sizes.admit(columns[column], size)) {
            append(bytes, offset, size);
        } else {
            writeOversized(size);
        }
    }

    private void append(byte[] bytes, int offset, int size) {
        beginValue(VALUE_BRANCH, size);
        length += BinaryData.encodeInt(size, buffer, length);
        System.arraycopy(bytes, offset, buffer, length, size);
        length += size;
    }

    private void beginValue(byte branch, int size) {
        int needed = Math.addExact(length + VALUE_OVERHEAD, size);
        if (needed > buffer.length) {
            buffer = Arrays.copyOf(buffer, needed + Math.min(needed, BLOCK_BYTES));
        }
        buffer[length++] = branch;
        column++;
    }

    private void sealBlock() {
        blocks.add(new Block(blockRows, buffer, length));
        buffer = new byte[BLOCK_BYTES + SLACK_BYTES];
        sealedBytes += length;
        length = 0;
        blockRows = 0;
    }

    /** Writes the whole container. */
    public void writeTo(OutputStream out) throws IOException {
        BinaryEncoder container = EncoderFactory.get().binaryEncoder(out, null);
        container.writeFixed(DataFileConstants.MAGIC);
        container.writeMapStart();
        container.setItemCount(1);
        container.startItem();
        container.writeString(DataFileConstants.SCHEMA);
        container.writeString(AvroSchemas.of(table.schema()).toString());
        container.writeMapEnd();
        container.writeFixed(SYNC_MARKER);
        for (Block block : blocks) {
            writeBlock(container, block.rows, block.bytes, block.size);
        }
        if (blockRows > 0) {
            writeBlock(container, blockRows, buffer, length);
        }
        container.flush();
    }

    private static void writeBlock(BinaryEncoder container, int rows, byte[] bytes, int size) throws IOException {
        container.writeLong(rows);
        container.writeBytes(bytes, 0, size);
        container.writeFixed(SYNC_MARKER);
    }

    /** Returns a reader of the encoded rows, which does not copy the blocks. */
    public RowReader reader() {
        Iterator<Block> unread = Stream.concat(blocks.stream(), Stream.of(new Block(blockRows, buffer, length)))
                .iterator();
        return new AvroRowReader() {
            private int rowsLeft;

            @Override
            public boolean nextRow() {
                while (rowsLeft == 0 && unread.hasNext()) {
                    Block block = unread.next();
                    rowsLeft = block.rows;
                    readFrom(block.bytes, 0, block.size);
                }
                boolean found = rowsLeft > 0;
                rowsLeft -= found ? 1 : 0;
                return found;
            }

            @Override
            public void close() {}
        };
    }
}
