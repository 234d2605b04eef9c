package io.nificdc.connectors.postgresql.server;

import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Detects that the server would treat the connector as a synchronous standby, as it does any reader of its log whose
 * name matches synchronous_standby_names.
 */
public final class SynchronousStandbys {
    /** Matches a quoted or a bare name, but not the number before a list in parentheses. */
    private static final Pattern NAME = Pattern.compile("\"((?:[^\"]|\"\")*)\"|([^\\s,()\"]++)(?!\\s*\\()");

    private SynchronousStandbys() {}

    /** Returns why the connector must not read the log, or empty if there is no conflict. */
    public static Optional<String> conflict(Session session) throws SQLException {
        String own = session.queryText("SHOW application_name");
        return NAME.matcher(session.queryText("SHOW synchronous_standby_names"))
                .results()
                .map(name ->
                        name.group(1) == null ? name.group(2) : name.group(1).replace("\"\"", "\""))
                .filter(name -> name.equals("*") || name.equalsIgnoreCase(own))
                .findFirst()
                .map(name -> "synchronous_standby_names has " + name
                        + ", so the server would take the connector for a standby: commits would wait for it, and count as safe without a real one."
                        + " Set it to the application_name of each real standby, and run: SELECT pg_reload_conf();");
    }
}
