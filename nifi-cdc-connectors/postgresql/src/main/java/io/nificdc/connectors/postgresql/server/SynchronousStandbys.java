package io.nificdc.connectors.postgresql.server;

import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import java.util.Optional;
import java.util.regex.Pattern;

/** The server takes any reader of its log for a synchronous standby, if synchronous_standby_names matches its name. */
public final class SynchronousStandbys {
    /** A name in quotes, or a bare one. The number before a list in brackets is no name. */
    private static final Pattern NAME = Pattern.compile("\"((?:[^\"]|\"\")*)\"|([^\\s,()\"]++)(?!\\s*\\()");

    private SynchronousStandbys() {}

    /** Why the connector must not read the log. */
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
