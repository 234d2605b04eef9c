package io.nificdc.connectors.snowflake.login;

import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import net.snowflake.client.api.driver.SnowflakeDriver;

/**
 * Where and as whom to log in.
 *
 * @param role empty for the user's default, as is {@code warehouse}
 * @param database letter for letter
 */
public record SnowflakeLogin(Account account, Credential credential, String role, String warehouse, String database) {
    /** All that an account or a user could otherwise set so that our statements mean something else. */
    private static final Map<String, String> SESSION = Map.ofEntries(
            Map.entry("QUERY_TAG", "{\"application\":\"nifi-cdc\"}"),
            Map.entry("AUTOCOMMIT", "true"),
            Map.entry("QUOTED_IDENTIFIERS_IGNORE_CASE", "false"),
            Map.entry("ERROR_ON_NONDETERMINISTIC_MERGE", "true"),
            // With error logging on a table, a merge would skip the rows that it cannot store, and succeed.
            Map.entry("OPT_OUT_ERROR_LOGGING", "true"),
            Map.entry("ABORT_DETACHED_QUERY", "true"),
            // Snowflake takes five minutes to roll back what a killed node left open.
            Map.entry("LOCK_TIMEOUT", "360"),
            Map.entry("ROWS_PER_RESULTSET", "0"),
            Map.entry("TIMEZONE", "UTC"),
            Map.entry("BINARY_INPUT_FORMAT", "HEX"),
            Map.entry("BINARY_OUTPUT_FORMAT", "HEX"),
            Map.entry("DATE_INPUT_FORMAT", "AUTO"),
            Map.entry("TIME_INPUT_FORMAT", "AUTO"),
            Map.entry("TIMESTAMP_INPUT_FORMAT", "AUTO"),
            Map.entry("DATE_OUTPUT_FORMAT", "YYYY-MM-DD"),
            Map.entry("TIME_OUTPUT_FORMAT", "HH24:MI:SS.FF9"),
            Map.entry("TIMESTAMP_NTZ_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF9"),
            Map.entry("TIMESTAMP_TZ_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF9TZH:TZM"),
            Map.entry("TIMESTAMP_LTZ_OUTPUT_FORMAT", "YYYY-MM-DD HH24:MI:SS.FF9TZH:TZM"),
            // Arrow results would need a JVM flag.
            Map.entry("JDBC_QUERY_RESULT_FORMAT", "JSON"),
            Map.entry("CLIENT_TELEMETRY_ENABLED", "false"));

    private static final Map<String, String> DRIVER = Map.of(
            // Both would probe the addresses of cloud metadata services.
            "disablePlatformDetection", "true",
            "disableGcsDefaultCredentials", "true",
            "application", "nifi_cdc",
            "loginTimeout", "20",
            "maxHttpRetries", "3");

    static {
        // The driver passes over a property that it does not know, so this is said twice.
        System.setProperty("net.snowflake.jdbc.disablePlatformDetection", "true");
    }

    public String uri() {
        return "snowflake://" + account.url().getAuthority() + "/" + database;
    }

    /** Snowflake promises that a session sees another's commits only if it began after them, so none is reused. */
    public Session connect() throws SQLException {
        Map<String, Object> settings = new HashMap<>(DRIVER);
        try {
            settings.putAll(credential.jdbcProperties());
        } catch (IOException e) {
            throw new SQLTransientConnectionException(e.getMessage(), e);
        }
        settings.putAll(
                Map.of("account", account.name(), "db", Quotes.name(database), "role", role, "warehouse", warehouse));
        settings.values().removeIf(""::equals);
        Properties properties = new Properties();
        properties.putAll(SESSION);
        // The driver lowers these names by the JVM's locale, and in Turkish would not know one that was raised
        // otherwise.
        settings.forEach((name, value) -> properties.put(name.toUpperCase(Locale.getDefault()), value));
        return new Session(new SnowflakeDriver().connect("jdbc:snowflake://" + account.url(), properties));
    }
}
