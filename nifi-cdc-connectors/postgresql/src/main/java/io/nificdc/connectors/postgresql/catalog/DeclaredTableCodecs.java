package io.nificdc.connectors.postgresql.catalog;

import static io.nificdc.api.codec.ModelCodecs.COLUMN_TYPE;
import static io.nificdc.api.codec.ModelCodecs.ROW_RANGE;
import static java.util.Map.entry;

import io.nificdc.api.codec.JsonCodec;
import io.nificdc.connectors.postgresql.value.TextFormat;
import io.nificdc.connectors.postgresql.value.TypeMapping;

/**
 * Writes and reads the stored JSON of a {@link DeclaredTable}. The JSON's fingerprint is stored too, so even the order
 * of the fields must not change.
 */
final class DeclaredTableCodecs {
    private static final JsonCodec<TextFormat> TEXT_FORMAT = JsonCodec.names(
            entry("BOOLEAN", TextFormat.BOOLEAN),
            entry("INTEGER", TextFormat.INTEGER),
            entry("FLOAT", TextFormat.FLOAT),
            entry("DOUBLE", TextFormat.DOUBLE),
            entry("DECIMAL", TextFormat.DECIMAL),
            entry("TEXT", TextFormat.TEXT),
            entry("BINARY", TextFormat.BINARY),
            entry("DATE", TextFormat.DATE),
            entry("TIME", TextFormat.TIME),
            entry("TIMESTAMP", TextFormat.TIMESTAMP));

    private static final JsonCodec<TypeMapping> TYPE_MAPPING = JsonCodec.object(
            (value, out) -> out.put("base", value.base())
                    .put("form", value.form(), TEXT_FORMAT)
                    .put("type", value.type(), COLUMN_TYPE),
            in -> new TypeMapping(
                    in.number("base"), in.required("form", TEXT_FORMAT), in.required("type", COLUMN_TYPE)));

    private static final JsonCodec<DeclaredColumn> DECLARED_COLUMN = JsonCodec.object(
            (value, out) -> out.put("number", value.number())
                    .put("name", value.name())
                    .put("typeId", value.typeId())
                    .put("modifier", value.modifier())
                    .put("mapping", value.mapping(), TYPE_MAPPING)
                    .put("toastable", value.toastable())
                    .put("nullable", value.nullable())
                    .put("version", value.version())
                    .put("expression", value.expression())
                    .put("computed", value.computed())
                    .put("marks", value.marks(), JsonCodec.LONG.list()),
            in -> new DeclaredColumn(
                    in.integer("number"),
                    in.text("name"),
                    in.number("typeId"),
                    in.integer("modifier"),
                    in.required("mapping", TYPE_MAPPING),
                    in.flag("toastable"),
                    in.flag("nullable"),
                    in.number("version"),
                    in.number("expression"),
                    in.flag("computed"),
                    in.list("marks", JsonCodec.LONG)));

    private static final JsonCodec<DeclaredTable.Storage> STORAGE = JsonCodec.object(
            (value, out) -> out.put("file", value.file()).put("toastTable", value.toastTable()),
            in -> new DeclaredTable.Storage(in.number("file"), in.number("toastTable")));

    private static final JsonCodec<Partition> PARTITION = JsonCodec.object(
            (value, out) -> out.put("id", value.id())
                    .put("marks", value.marks(), JsonCodec.TEXTS)
                    .put("ranges", value.ranges(), ROW_RANGE.list()),
            in -> new Partition(in.number("id"), in.list("marks", JsonCodec.TEXT), in.list("ranges", ROW_RANGE)));

    static final JsonCodec<DeclaredTable> DECLARED_TABLE = JsonCodec.object(
            (value, out) -> out.put("id", value.id())
                    .put("partitioned", value.partitioned())
                    .put("columns", value.columns(), DECLARED_COLUMN.list())
                    .put("lastNumber", value.lastNumber())
                    .put("key", value.key(), JsonCodec.INT.list())
                    .put("keyGuard", value.keyGuard())
                    .put("wholeOldRows", value.wholeOldRows())
                    .put("storage", value.storage(), STORAGE)
                    .put("partitions", value.partitions(), JsonCodec.LONG.list())
                    .put("marks", value.marks(), JsonCodec.TEXTS)
                    .putUnlessEmpty("bounds", value.bounds(), PARTITION.list()),
            in -> new DeclaredTable(
                    in.number("id"),
                    in.flag("partitioned"),
                    in.list("columns", DECLARED_COLUMN),
                    in.integer("lastNumber"),
                    in.list("key", JsonCodec.INT),
                    in.number("keyGuard"),
                    in.flag("wholeOldRows"),
                    in.required("storage", STORAGE),
                    in.list("partitions", JsonCodec.LONG),
                    in.list("marks", JsonCodec.TEXT),
                    in.list("bounds", PARTITION)));

    private DeclaredTableCodecs() {}
}
