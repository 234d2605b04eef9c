package io.nificdc.connectors.mysql.server;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;

/**
 * How a server reads statements.
 *
 * @param version see {@link MySqlServer#version}
 * @param ignoresCase whether it does so in the names of databases and tables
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

    /** With lower_case_table_names = 2 the catalog keeps a name as it was typed, and the log may have it in lower case. */
    public TableId inLog(TableId table) {
        return new TableId(folded(table.schema()), folded(table.name()));
    }

    /** Letter by letter as the server does it. String.toLowerCase treats a dotted I and a final sigma otherwise. */
    private String folded(String name) {
        return ignoresCase
                ? name.codePoints()
                        .map(Character::toLowerCase)
                        .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                        .toString()
                : name;
    }
}
