package io.nificdc.connectors.mysql.ddl;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A statement in the log, with the settings of the session that ran it.
 *
 * @param database the session's default database
 * @param written the databases that the server says the statement wrote to, or empty if it does not say
 * @param timeZone the session's time zone, or null unless the statement needed it
 * @param explicitTimestamps whether a TIMESTAMP column gets no attribute that is not written out
 * @param outcomeUncertain whether the statement may not have done what it says: it failed half way, used a temporary
 *     table, or is logged in two phases
 */
public record LoggedStatement(
        String sql,
        String database,
        Set<String> written,
        long sqlMode,
        @Nullable String timeZone,
        boolean explicitTimestamps,
        boolean outcomeUncertain) {
    enum Mode {
        REAL_AS_FLOAT(1L),
        ANSI_QUOTES(1L << 2),
        NO_BACKSLASH_ESCAPES(1L << 20),
        STRICT(1L << 21 | 1L << 22),
        /** ORACLE, MAXDB and PAD_CHAR_TO_FULL_LENGTH give types and values other meanings. */
        EXOTIC(1L << 9 | 1L << 12 | 1L << 31),
        /** Only MariaDB has this mode. */
        EMPTY_STRING_IS_NULL(1L << 32);

        private final long bits;

        Mode(long bits) {
            this.bits = bits;
        }
    }

    LoggedStatement withSql(String text) {
        return new LoggedStatement(text, database, written, sqlMode, timeZone, explicitTimestamps, outcomeUncertain);
    }

    boolean has(Mode mode) {
        return (sqlMode & mode.bits) != 0;
    }

    /** Leaves out the statement's text, which may hold data or a password. */
    @Override
    public String toString() {
        return "a statement in " + database;
    }
}
