package io.nificdc.standin;

/** An error as Snowflake reports it. */
final class SnowflakeError extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final int code;
    final String state;

    SnowflakeError(int code, String state, String message) {
        super(message);
        this.code = code;
        this.state = state;
    }

    static SnowflakeError invalid(String what) {
        return new SnowflakeError(1003, "42000", "SQL compilation error:\n" + what);
    }

    static SnowflakeError missing(String kind, String name) {
        return new SnowflakeError(
                2003,
                kind.equals("Table") ? "42S02" : "02000",
                "SQL compilation error:\n" + kind + " '" + name + "' does not exist or not authorized.");
    }

    static SnowflakeError denied(String object) {
        return new SnowflakeError(
                3001, "42501", "SQL access control error:\nInsufficient privileges to operate on " + object);
    }

    static SnowflakeError badData(String what) {
        return new SnowflakeError(100078, "22000", what);
    }

    static SnowflakeError internal(String what) {
        return new SnowflakeError(603, "XX000", "SQL execution internal error:\n" + what);
    }

    static SnowflakeError stopping() {
        return internal("the stand-in is stopping");
    }

    String message() {
        return String.valueOf(getMessage());
    }
}
