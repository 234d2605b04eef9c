package io.nificdc.connectors.snowflake;

import io.nificdc.api.model.ColumnType;
import io.nificdc.connectors.sql.dialect.TableFormat;

/** Iceberg tables in Snowflake's catalog. The tables take their volume and serialization policy from the database. */
record IcebergFormat(int version) implements TableFormat {
    private static final TableFormat STANDARD = new StandardFormat();

    @Override
    public String name() {
        return "ICEBERG version " + version;
    }

    @Override
    public String keyword() {
        return "ICEBERG TABLE";
    }

    @Override
    public String options() {
        return " CATALOG = 'SNOWFLAKE' ICEBERG_VERSION = " + version;
    }

    @Override
    public String declared(ColumnType type) {
        return switch (type.kind()) {
            case INT -> "INT";
            case LONG -> "LONG";
            case DOUBLE -> "DOUBLE";
            case UNSIGNED_LONG, DECIMAL -> "DECIMAL(" + type.precision() + "," + type.scale() + ")";
            case TEXT -> "STRING";
            case JSON -> hasVariant() ? "VARIANT" : "STRING";
            // With a length, BINARY would become Iceberg's type "fixed".
            case BINARY -> "BINARY";
            case BOOLEAN, DATE, TIME, DATETIME, INSTANT -> described(type);
        };
    }

    @Override
    public String described(ColumnType type) {
        return switch (type.kind()) {
            case INT -> "NUMBER(10,0)";
            case LONG -> "NUMBER(19,0)";
            case UNSIGNED_LONG -> "NUMBER(20,0)";
            case JSON -> hasVariant() ? "VARIANT" : SnowflakeDialect.LONGEST_TEXT;
            case TIME -> "TIME(6)";
            case DATETIME -> "TIMESTAMP_NTZ(6)";
            case INSTANT -> "TIMESTAMP_LTZ(6)";
            case BOOLEAN, DOUBLE, DECIMAL, TEXT, BINARY, DATE -> STANDARD.described(type);
        };
    }

    @Override
    public String convert(ColumnType type, String staged) {
        return switch (type.kind()) {
            case JSON -> hasVariant() ? STANDARD.convert(type, staged) : staged;
            case TIME, DATETIME, INSTANT -> "CAST(" + staged + " AS " + described(type) + ")";
            default -> staged;
        };
    }

    @Override
    public String jsonText(String column) {
        return hasVariant() ? STANDARD.jsonText(column) : column;
    }

    private boolean hasVariant() {
        return version >= 3;
    }

    /** Returns 0 for a standard table. */
    static int versionOf(TableFormat format) {
        return format instanceof IcebergFormat iceberg ? iceberg.version() : 0;
    }
}
