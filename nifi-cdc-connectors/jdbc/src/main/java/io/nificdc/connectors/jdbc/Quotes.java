package io.nificdc.connectors.jdbc;

/** Names and text in standard SQL. */
public final class Quotes {
    private Quotes() {}

    public static String name(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** Not for Snowflake, where a backslash escapes. */
    public static String text(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
