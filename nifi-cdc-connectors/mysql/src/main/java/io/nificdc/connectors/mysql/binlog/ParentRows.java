package io.nificdc.connectors.mysql.binlog;

import io.nificdc.api.model.Cascade;
import io.nificdc.api.model.RowWriter;
import io.nificdc.api.source.ParentChange;
import io.nificdc.api.support.Utf8Buffer;
import io.nificdc.connectors.mysql.value.ByteCursor;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Reads the columns that foreign keys refer to from the rows of one delete or update event. A row image may lack the
 * other columns. Rows that cannot be used cause an {@link IllegalArgumentException}.
 */
final class ParentRows {
    private static final int NO_FOREIGN_KEY_CHECKS = 2;
    private static final int HAS_JSON_DIFFS = 1;
    private static final int NULL = -1;
    private static final int ABSENT = -2;

    private final RowDecoder decoder;
    private final RowEvent kind;
    private final ByteCursor rows;
    private final BitSet inFirst;
    private final BitSet inSecond;
    private final Utf8Buffer scratch = new Utf8Buffer();

    /** {@code body} must be positioned after the table id. */
    ParentRows(RowDecoder decoder, RowEvent kind, ByteCursor body) {
        this.decoder = decoder;
        this.kind = kind;
        body.skip(2);
        if (kind.hasExtraData()) {
            body.skip(body.unsigned(2) - 2);
        }
        int columns = decoder.columnDecoders().size();
        if (body.packed() != columns) {
            throw new IllegalArgumentException("damaged data: rows with other columns than their table");
        }
        this.inFirst = bitmap(body, columns);
        this.inSecond = kind.hasTwoImages() ? bitmap(body, columns) : new BitSet();
        this.rows = kind.compressed() ? BinlogEvent.inflate(body) : body;
    }

    /**
     * Returns false for a session with foreign_key_checks = 0, which triggers no cascade. {@code body} is positioned
     * after the table id, and is not moved.
     */
    static boolean checksForeignKeys(ByteCursor body) {
        return (body.ahead(0).unsigned(2) & NO_FOREIGN_KEY_CHECKS) == 0;
    }

    /** Returns the rows that trigger a cascade. A key that contains a NULL has no children. */
    List<ParentChange> changes(Cascade cascade, long firstSequence) {
        int[] key = cascade.parentColumns().stream()
                .mapToInt(decoder.schema().names()::indexOf)
                .toArray();
        if (Arrays.stream(key).anyMatch(column -> column < 0)) {
            throw new IllegalArgumentException("they lack a column of the key");
        }
        List<ParentChange> changes = new ArrayList<>();
        long sequence = firstSequence;
        for (ByteCursor unread = rows.ahead(0); unread.remaining() > 0; sequence++) {
            Key before = locate(unread, inFirst, key);
            Key after = kind.hasTwoImages() ? locateSecond(unread, key).orElse(before) : null;
            if (after != null && after.isSameAs(before)) {
                continue;
            }
            if (before.has(ABSENT)) {
                throw new IllegalArgumentException("they lack the key, so binlog_row_image was not FULL");
            }
            if (!before.has(NULL)) {
                changes.add(new ParentChange(sequence, before.exact(), after == null ? null : after.exact()));
            }
        }
        return changes;
    }

    private Key locateSecond(ByteCursor unread, int[] key) {
        if (kind.operation() == RowEvent.Operation.PARTIAL_UPDATE && (unread.packed() & HAS_JSON_DIFFS) != 0) {
            bitmap(unread, decoder.jsonColumnCount());
        }
        return locate(unread, inSecond, key);
    }

    private Key locate(ByteCursor unread, BitSet present, int[] columns) {
        if (present.isEmpty() && !kind.hasTwoImages()) {
            throw new IllegalArgumentException("damaged data: rows without columns");
        }
        Key key = new Key(columns);
        BitSet nulls = bitmap(unread, present.cardinality());
        int index = 0;
        for (int column = present.nextSetBit(0); column >= 0; column = present.nextSetBit(column + 1)) {
            BinlogColumnDecoder columnDecoder = decoder.columnDecoders().get(column);
            long size = NULL;
            if (!nulls.get(index++)) {
                size = columnDecoder.lengthBytes() == 0
                        ? columnDecoder.fixedSize()
                        : unread.unsigned(columnDecoder.lengthBytes());
            }
            key.note(column, unread.skip(Math.max(size, 0)), (int) size);
        }
        return key;
    }

    private static BitSet bitmap(ByteCursor body, int bits) {
        return BitSet.valueOf(body.copy((bits + 7) / 8)).get(0, bits);
    }

    /** Locates the referenced values of one row image. */
    private final class Key implements ParentChange.Key {
        private final int[] columns;
        private final int[] starts;
        private final int[] sizes;

        Key(int[] columns) {
            this.columns = columns;
            this.starts = new int[columns.length];
            this.sizes = new int[columns.length];
            Arrays.fill(sizes, ABSENT);
        }

        void note(int column, int start, int size) {
            for (int place = 0; place < columns.length; place++) {
                if (columns[place] == column) {
                    starts[place] = start;
                    sizes[place] = size;
                }
            }
        }

        /** Fills in the values that the after image lacks, which have not changed. */
        Key orElse(Key before) {
            for (int place = 0; place < columns.length; place++) {
                if (sizes[place] == ABSENT) {
                    note(columns[place], before.starts[place], before.sizes[place]);
                }
            }
            return this;
        }

        boolean has(int size) {
            return Arrays.stream(sizes).anyMatch(own -> own == size);
        }

        boolean isSameAs(Key other) {
            return Arrays.equals(sizes, other.sizes)
                    && IntStream.range(0, columns.length)
                            .allMatch(place -> bytes(place).equals(other.bytes(place)));
        }

        private ByteBuffer bytes(int place) {
            return ByteBuffer.wrap(rows.array(), starts[place], Math.max(sizes[place], 0));
        }

        /**
         * Throws unless the destination holds the key exactly. A zero date, for example, is NULL there and cannot be
         * told from a real NULL.
         */
        Key exact() {
            for (int place = 0; place < columns.length; place++) {
                write(place, OnlyExact.WRITER);
            }
            return this;
        }

        @Override
        public boolean write(int place, RowWriter row) {
            if (sizes[place] != NULL) {
                decoder.columnDecoders()
                        .get(columns[place])
                        .decoder()
                        .write(rows.array(), starts[place], sizes[place], scratch, row);
            }
            return sizes[place] != NULL;
        }
    }

    /** Discards the values that it is given, and throws on one that a batch would not hold unchanged. */
    private enum OnlyExact implements RowWriter {
        WRITER;

        @Override
        public void writeUnrepresentable() {
            throw new IllegalArgumentException("their key has a value that the copy cannot hold");
        }

        @Override
        public void writeOutOfRange() {
            writeUnrepresentable();
        }

        @Override
        public boolean wantsText() {
            return false;
        }

        @Override
        public void writeOversized(long size) {
            writeUnrepresentable();
        }

        @Override
        public void writeReplacedText(byte[] utf8, int offset, int length) {
            writeUnrepresentable();
        }

        @Override
        public void writeNull() {}

        @Override
        public void writeBoolean(boolean value) {}

        @Override
        public void writeLong(long value) {}

        @Override
        public void writeDouble(double value) {}

        @Override
        public void writeDecimal(long unscaled) {}

        @Override
        public void writeDecimal(BigInteger unscaled) {}

        @Override
        public void writeBytes(byte[] bytes, int offset, int length) {}
    }
}
