package io.nificdc.connectors.snowflake;

import io.nificdc.api.model.ColumnType;
import io.nificdc.connectors.sql.dialect.TableFormat;

/** Snowflake's standard tables, whose types are those of the journals except for JSON. */
record StandardFormat() implements TableFormat {
    @Override
    public String name() {
        return "STANDARD";
    }

    @Override
    public String declared(ColumnType type) {
        return type.equals(ColumnType.JSON) ? "VARIANT" : SnowflakeDialect.stagedType(type);
    }

    /** PostgreSQL's json may have a key twice, which Snowflake refuses unless 'd' tells it to keep the last. */
    @Override
    public String convert(ColumnType type, String staged) {
        return type.equals(ColumnType.JSON) ? "PARSE_JSON(" + staged + ", 'd')" : staged;
    }

    @Override
    public String jsonText(String column) {
        return "TO_JSON(" + column + ")";
    }

    /** Integer columns have 38 digits already, so only the scale matters. */
    @Override
    public boolean widens(ColumnType type, ColumnType wider) {
        return type.fitsInto(wider) && type.scale() == wider.scale();
    }
}
