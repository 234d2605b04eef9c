package io.nificdc.connectors.mysql.binlog;

import io.nificdc.api.model.Column;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.connectors.mysql.server.Charsets;
import io.nificdc.connectors.mysql.value.ByteCursor;
import io.nificdc.connectors.mysql.value.TextDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The table map event, which names a table and its columns before its rows. The columns are parsed only if the rows
 * are wanted.
 */
final class TableMap {
    static final int ID_BYTES = 6;

    private static final int SIGNEDNESS = 1;
    private static final int DEFAULT_COLLATION = 2;
    private static final int COLUMN_COLLATIONS = 3;
    private static final int COLUMN_NAMES = 4;
    private static final int SET_LABELS = 5;
    private static final int ENUM_LABELS = 6;
    private static final int KEY = 8;
    private static final int KEY_WITH_PREFIXES = 9;
    private static final int DEFAULT_LABEL_COLLATION = 10;
    private static final int LABEL_COLLATIONS = 11;

    private final byte[] stored;
    private TableId table;
    private final ByteCursor columns;
    private final LongFunction<TextDecoder> charsets;
    private final boolean mariaDb;
    private @Nullable RowDecoder decoder;

    /** {@code body} must be positioned after the table id. */
    TableMap(ByteCursor body, LongFunction<TextDecoder> charsets, boolean mariaDb) {
        this.mariaDb = mariaDb;
        this.stored = body.copy(body.remaining());
        this.charsets = charsets;
        this.columns = new ByteCursor(stored).ahead(2);
        this.table = new TableId(name(columns), name(columns));
    }

    private static String name(ByteCursor body) {
        String name = body.utf8(body.packed());
        body.skip(1);
        return name;
    }

    TableId table() {
        return table;
    }

    /**
     * Replaces the table's name, because a server that ignores letter case may spell it differently in the log and in
     * the catalog.
     */
    void spellAs(TableId name) {
        table = name;
    }

    long width() {
        return columns.ahead(0).packed();
    }

    boolean isSameAs(ByteCursor body) {
        return body.hasSameRest(stored);
    }

    RowDecoder decoder() {
        if (decoder == null) {
            decoder = readColumns(columns.ahead(0));
        }
        return decoder;
    }

    private RowDecoder readColumns(ByteCursor body) {
        ByteCursor codes = body.take(body.packed());
        if (codes.remaining() == 0) {
            throw new IllegalArgumentException("damaged data: a table without columns");
        }
        ByteCursor metadata = body.take(body.packed());
        List<BinlogColumnType> formats = new ArrayList<>();
        while (codes.remaining() > 0) {
            formats.add(BinlogColumnType.read(codes.unsignedByte(), metadata));
        }
        body.skip((formats.size() + 7) / 8);
        Map<Integer, ByteCursor> fields = new HashMap<>();
        while (body.remaining() > 0) {
            fields.put(body.unsignedByte(), body.take(body.packed()));
        }
        ByteCursor names = fields.get(COLUMN_NAMES);
        if (names == null) {
            throw new IllegalArgumentException(
                    "they were logged without column names, so binlog_row_metadata was not FULL");
        }
        Function<Integer, ByteCursor> field = type -> fields.getOrDefault(type, new ByteCursor(new byte[0]));
        List<BinlogColumnDecoder> columnDecoders = columnDecoders(formats, field);
        Set<Long> key = key(field);
        List<Column> schema = new ArrayList<>();
        for (BinlogColumnDecoder columnDecoder : columnDecoders) {
            schema.add(
                    new Column(names.utf8(names.packed()), columnDecoder.type(), key.contains((long) schema.size())));
        }
        while (mariaDb && schema.size() > 1 && schema.getLast().name().matches("DB_ROW_HASH_\\d+")) {
            // MariaDB adds this hidden column for a unique index on a long column.
            schema.removeLast();
        }
        return new RowDecoder(
                new TableSchema(schema),
                columnDecoders,
                IntStream.range(0, formats.size())
                        .filter(column -> formats.get(column).code() == BinlogColumnType.JSON)
                        .toArray());
    }

    /** Each optional metadata field has entries only for the columns that it can apply to. */
    private List<BinlogColumnDecoder> columnDecoders(
            List<BinlogColumnType> formats, Function<Integer, ByteCursor> field) {
        ByteCursor signs = field.apply(SIGNEDNESS);
        LongSupplier textCollations = collations(field.apply(DEFAULT_COLLATION), field.apply(COLUMN_COLLATIONS));
        LongSupplier labelCollations = collations(field.apply(DEFAULT_LABEL_COLLATION), field.apply(LABEL_COLLATIONS));
        List<BinlogColumnDecoder> columnDecoders = new ArrayList<>();
        int numbers = 0;
        for (BinlogColumnType format : formats) {
            boolean unsigned = false;
            TextDecoder text = null;
            List<byte[]> labels = List.of();
            if (format.hasSign()) {
                unsigned = (signs.ahead(numbers / 8).unsignedByte() & (0x80 >> (numbers % 8))) != 0;
                numbers++;
            } else if (format.hasCollation(mariaDb)) {
                long collation = textCollations.getAsLong();
                text = collation == Charsets.BINARY_COLLATION ? null : charsets.apply(collation);
            } else if (format.hasLabels()) {
                labels = labels(
                        field.apply(format.code() == BinlogColumnType.SET ? SET_LABELS : ENUM_LABELS),
                        charsets.apply(labelCollations.getAsLong()));
            }
            columnDecoders.add(
                    BinlogColumnDecoder.of(format, new BinlogColumnDecoder.Traits(unsigned, text, labels, mariaDb)));
        }
        return columnDecoders;
    }

    /**
     * The server either lists every column's collation, or gives a default and the exceptions, whichever is shorter.
     */
    private static LongSupplier collations(ByteCursor defaultAndExceptions, ByteCursor all) {
        if (defaultAndExceptions.remaining() == 0) {
            return all::packed;
        }
        long usual = defaultAndExceptions.packed();
        Map<Long, Long> exceptions = new HashMap<>();
        while (defaultAndExceptions.remaining() > 0) {
            exceptions.put(defaultAndExceptions.packed(), defaultAndExceptions.packed());
        }
        return LongStream.iterate(0, index -> index + 1)
                .map(index -> exceptions.getOrDefault(index, usual))
                .iterator()::nextLong;
    }

    private static List<byte[]> labels(ByteCursor field, TextDecoder text) {
        List<byte[]> labels = new ArrayList<>();
        for (long count = field.packed(); count > 0; count--) {
            labels.add(text.toUtf8(field.copy(field.packed())));
        }
        return labels;
    }

    private static Set<Long> key(Function<Integer, ByteCursor> field) {
        Set<Long> key = new HashSet<>();
        for (ByteCursor whole = field.apply(KEY); whole.remaining() > 0; ) {
            key.add(whole.packed());
        }
        for (ByteCursor prefixed = field.apply(KEY_WITH_PREFIXES); prefixed.remaining() > 0; prefixed.packed()) {
            key.add(prefixed.packed());
        }
        return key;
    }
}
