package io.nificdc.cli;

/** The destinations of {@code ./cdc demo} and {@code ./cdc chaos}, which need no account. */
enum LocalDestination {
    DUCKDB,
    SNOWFLAKE_STAND_IN;

    static LocalDestination parse(String typed) {
        return EnumOption.parse("--destination", LocalDestination.class, typed, "duckdb or snowflake-stand-in");
    }
}
