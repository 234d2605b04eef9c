package io.nificdc.connectors.postgresql.value;

import io.nificdc.api.model.ColumnType;
import io.nificdc.api.source.SourceTable;
import java.util.Optional;
import org.postgresql.core.Oid;

/**
 * Maps a PostgreSQL type to a column type, and to the {@link TextFormat} that decodes its values.
 *
 * @param base the OID of the type beneath any domains. varchar counts as text, whose values are the same
 */
public record TypeMapping(long base, TextFormat form, ColumnType type) {
    private static final int MODIFIER_HEADER = 4;
    private static final int MONEY_PRECISION = 19;

    /** Maps a type. One without an exact counterpart becomes text, as the server prints it. */
    public static TypeMapping of(long base, int modifier, int moneyScale) {
        return switch ((int) base) {
            case Oid.BOOL -> new TypeMapping(base, TextFormat.BOOLEAN, ColumnType.BOOLEAN);
            case Oid.INT2, Oid.INT4 -> new TypeMapping(base, TextFormat.INTEGER, ColumnType.INT);
            case Oid.INT8, Oid.OID -> new TypeMapping(base, TextFormat.INTEGER, ColumnType.LONG);
            case Oid.FLOAT4 -> new TypeMapping(base, TextFormat.FLOAT, ColumnType.DOUBLE);
            case Oid.FLOAT8 -> new TypeMapping(base, TextFormat.DOUBLE, ColumnType.DOUBLE);
            case Oid.NUMERIC -> numeric(modifier);
            case Oid.MONEY ->
                new TypeMapping(base, TextFormat.DECIMAL, ColumnType.decimal(MONEY_PRECISION, moneyScale));
            case Oid.BYTEA -> new TypeMapping(base, TextFormat.BINARY, ColumnType.BINARY);
            case Oid.JSON, Oid.JSONB -> new TypeMapping(base, TextFormat.TEXT, ColumnType.JSON);
            case Oid.DATE -> new TypeMapping(base, TextFormat.DATE, ColumnType.DATE);
            case Oid.TIME -> new TypeMapping(base, TextFormat.TIME, ColumnType.TIME);
            case Oid.TIMESTAMP -> new TypeMapping(base, TextFormat.TIMESTAMP, ColumnType.DATETIME);
            case Oid.TIMESTAMPTZ -> new TypeMapping(base, TextFormat.TIMESTAMP, ColumnType.INSTANT);
            case Oid.VARCHAR -> new TypeMapping(Oid.TEXT, TextFormat.TEXT, ColumnType.TEXT);
            default -> new TypeMapping(base, TextFormat.TEXT, ColumnType.TEXT);
        };
    }

    /** Returns what the mapping loses, as {@link SourceTable#losses} describes. */
    public Optional<String> loss() {
        return Optional.ofNullable(
                switch ((int) base) {
                    case Oid.NUMERIC ->
                        form == TextFormat.TEXT
                                ? "a numeric without a precision, or of over 38 digits, becomes text"
                                : "NaN is out of range. " + SourceTable.MAY_BECOME_TEXT;
                    case Oid.DATE, Oid.TIMESTAMP, Oid.TIMESTAMPTZ ->
                        "in Snowflake an infinity becomes the nearest value of the years 1 to 9999, and any other year is out of range. "
                                + SourceTable.MAY_BECOME_TEXT;
                    case Oid.TIME -> "in Snowflake 24:00 is out of range. " + SourceTable.MAY_BECOME_TEXT;
                    case Oid.JSON ->
                        "half of a surrogate pair becomes the text of its escape; of a key that it has twice, Snowflake keeps the last value";
                    case Oid.TEXT, Oid.BPCHAR, Oid.JSONB -> null;
                    default -> form == TextFormat.TEXT ? "it becomes text, as PostgreSQL prints it" : null;
                });
    }

    /** Maps a numeric. The scale in its modifier is a signed number of eleven bits, and may exceed the precision. */
    private static TypeMapping numeric(int modifier) {
        int precision = (modifier - MODIFIER_HEADER) >> 16;
        int scale = (modifier - MODIFIER_HEADER) << 21 >> 21;
        int digits = Math.max(precision - Math.min(scale, 0), scale);
        return modifier < 0 || digits > ColumnType.MAX_PRECISION
                ? new TypeMapping(Oid.NUMERIC, TextFormat.TEXT, ColumnType.TEXT)
                : new TypeMapping(Oid.NUMERIC, TextFormat.DECIMAL, ColumnType.decimal(digits, Math.max(scale, 0)));
    }
}
