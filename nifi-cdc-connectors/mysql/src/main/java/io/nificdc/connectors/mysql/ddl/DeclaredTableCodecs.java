package io.nificdc.connectors.mysql.ddl;

import static java.util.Map.entry;

import io.nificdc.api.codec.JsonCodec;

/**
 * Writes and reads the stored JSON of a {@link DeclaredTable}. The JSON's fingerprint is stored too, so even the order
 * of the fields must not change.
 */
final class DeclaredTableCodecs {
    private static final JsonCodec<DeclaredColumn.Role> ROLE = JsonCodec.names(
            entry("PLAIN", DeclaredColumn.Role.PLAIN),
            entry("INPUT", DeclaredColumn.Role.INPUT),
            entry("GENERATED", DeclaredColumn.Role.GENERATED));

    private static final JsonCodec<DeclaredColumn> DECLARED_COLUMN = JsonCodec.object(
            (value, out) -> out.put("name", value.name())
                    .put("type", value.type())
                    .put("unsigned", value.unsigned())
                    .put("size", value.size())
                    .put("scale", value.scale())
                    .put("charset", value.charset())
                    .put("labels", value.labels(), JsonCodec.LONG.list())
                    .put("nullable", value.nullable())
                    .put("autoIncrement", value.autoIncrement())
                    .put("key", value.key())
                    .put("role", value.role(), ROLE),
            in -> new DeclaredColumn(
                    in.text("name"),
                    in.text("type"),
                    in.flag("unsigned"),
                    in.number("size"),
                    in.integer("scale"),
                    in.text("charset"),
                    in.list("labels", JsonCodec.LONG),
                    in.flag("nullable"),
                    in.flag("autoIncrement"),
                    in.flag("key"),
                    in.required("role", ROLE)));

    static final JsonCodec<DeclaredTable> DECLARED_TABLE = JsonCodec.object(
            (value, out) -> out.put("defaultCharset", value.defaultCharset())
                    .put("primaryKey", value.primaryKey())
                    .put("columns", value.columns(), DECLARED_COLUMN.list()),
            in -> new DeclaredTable(
                    in.text("defaultCharset"), in.flag("primaryKey"), in.list("columns", DECLARED_COLUMN)));

    private DeclaredTableCodecs() {}
}
