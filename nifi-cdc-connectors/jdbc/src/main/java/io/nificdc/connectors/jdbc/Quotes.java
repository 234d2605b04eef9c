package io.nificdc.connectors.jdbc;

/** Quotes identifiers and string literals in standard SQL. */
public final class Quotes {
    private Quotes() {}

    public static String name(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** Do not use this for Snowflake, where a backslash in a literal is an escape. */
    public static String text(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
