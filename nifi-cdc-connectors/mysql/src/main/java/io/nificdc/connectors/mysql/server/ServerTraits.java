package io.nificdc.connectors.mysql.server;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;

/**
 * The facts about a server that decide how it interprets statements and names.
 *
 * @param version see {@link MySqlServer#version}
 * @param ignoresCase whether the server ignores letter case in the names of databases and tables
 */
public record ServerTraits(boolean mariaDb, int version, boolean ignoresCase) {
    public static ServerTraits read(Session session) throws SQLException {
        return new ServerTraits(
                MySqlServer.isMariaDb(session),
                MySqlServer.version(session),
                session.queryLong("SELECT @@lower_case_table_names") != 0);
    }

    public boolean isSameName(String one, String other) {
        return folded(one).equals(folded(other));
    }

    /**
     * Normalises a name for matching with the log. With lower_case_table_names = 2 the catalog keeps a name as it was
     * typed, but the log may have it in lower case.
     */
    public TableId inLog(TableId table) {
        return new TableId(folded(table.schema()), folded(table.name()));
    }

    /**
     * Lowers the case letter by letter, as the server does. String.toLowerCase differs for a dotted I and a final
     * sigma.
     */
    private String folded(String name) {
        return ignoresCase
                ? name.codePoints()
                        .map(Character::toLowerCase)
                        .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                        .toString()
                : name;
    }
}
