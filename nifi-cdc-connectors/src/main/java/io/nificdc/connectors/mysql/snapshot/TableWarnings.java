package io.nificdc.connectors.mysql.snapshot;

import static java.util.stream.Collectors.joining;

import io.nificdc.connectors.mysql.server.MySqlServer;
import io.nificdc.connectors.sql.Session;
import io.nificdc.core.model.TableId;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** What may make a table's copy differ without the log telling. */
final class TableWarnings {
    private static final String NAME = "`(?:[^`]|``)++`";

    /** MariaDB's information_schema shows no foreign key to a login that may only read. */
    private static final Pattern CASCADE =
            Pattern.compile("(?m)^  CONSTRAINT " + NAME + " FOREIGN KEY .* REFERENCES (?:" + NAME + "\\.)?(" + NAME
                    + ") \\(.*\\).* ON (?:DELETE|UPDATE) (?:CASCADE|SET NULL)");

    private TableWarnings() {}

    static List<String> of(Session session, TableId table, List<String> logicalKey, List<MySqlTable.Index> indexes)
            throws SQLException {
        List<String> warnings = new ArrayList<>();
        String parents = CASCADE.matcher(
                        session.query("SHOW CREATE TABLE " + MySqlServer.quote(table), row -> row.getString(2))
                                .getFirst())
                .results()
                .map(found -> StringUtils.unwrap(found.group(1), '`').replace("``", "`"))
                .distinct()
                .sorted()
                .collect(joining(", "));
        if (!parents.isEmpty() && !logsCascades(session)) {
            warnings.add("changes that cascade from " + parents + " are not logged by the server, and are missed");
        }
        if (!logicalKey.isEmpty()
                && indexes.stream().noneMatch(index -> index.unique() && logicalKey.containsAll(index.columns()))) {
            warnings.add(
                    "no index makes its logical key unique. Rows that come to share it, even within one statement, become one");
        }
        return warnings;
    }

    /** MySQL does from 9.6 on, unless it is told to leave foreign keys to InnoDB. */
    private static boolean logsCascades(Session session) throws SQLException {
        return session.query("SHOW GLOBAL VARIABLES LIKE 'innodb_native_foreign_keys'", row -> row.getString(2))
                .contains("OFF");
    }
}
