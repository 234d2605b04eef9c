package io.nificdc.connectors.snowflake.login;

import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import net.snowflake.client.api.driver.SnowflakeDriver;

/**
 * Says where and as whom to log in.
 *
 * @param role empty for the user's default, as is {@code warehouse}
 * @param database the exact name, in which letter case counts
 * @param proxy empty to connect as the JVM's own proxy settings say
 */
public record SnowflakeLogin(
        Account account,
        Credential credential,
        String role,
        String warehouse,
        String database,
        Optional<HttpProxy> proxy) {
    /**
     * Fixes every parameter that an account or a user could set to change the meaning of the connector's statements.
     */
    private static final Map<String, String> SESSION = Map.ofEntries(
            Map.entry("QUERY_TAG", "{\"application\":\"nifi-cdc\"}"),
            Map.entry("AUTOCOMMIT", "true"),
            // A merge goes on after a failed query of many tables, to find the table that it is about.
            Map.entry("TRANSACTION_ABORT_ON_ERROR", "false"),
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
            // Without these two settings, the driver would probe the addresses of cloud metadata services.
            "disablePlatformDetection", "true",
            "disableGcsDefaultCredentials", "true",
            "application", "nifi_cdc",
            "loginTimeout", "20",
            "maxHttpRetries", "3");

    static {
        // The driver silently ignores a connection property that it does not know, so the system property is set too.
        System.setProperty("net.snowflake.jdbc.disablePlatformDetection", "true");
    }

    public SnowflakeLogin {
        if (account.url().getScheme().equals("http")
                && proxy.filter(through -> !through.isLoopback()).isPresent()) {
            throw new IllegalArgumentException(
                    "http would show tokens and rows to the network on their way to the proxy. Begin Snowflake URL Override with https://");
        }
    }

    public String uri() {
        return "snowflake://" + account.url().getAuthority() + "/" + database;
    }

    /**
     * Opens a new session each time, because Snowflake only promises that a session sees the commits made before it
     * began.
     */
    public Session connect() throws SQLException {
        Map<String, Object> settings = new HashMap<>(DRIVER);
        try {
            settings.putAll(credential.jdbcProperties());
        } catch (IOException e) {
            throw new SQLTransientConnectionException(e.getMessage(), e);
        }
        settings.putAll(
                Map.of("account", account.name(), "db", Quotes.name(database), "role", role, "warehouse", warehouse));
        proxy.map(HttpProxy::jdbcProperties).ifPresent(settings::putAll);
        settings.values().removeIf(""::equals);
        Properties properties = new Properties();
        properties.putAll(SESSION);
        // The driver lower-cases these names in the JVM's locale. In Turkish it recognises only names that were
        // upper-cased in the same locale.
        settings.forEach((name, value) -> properties.put(name.toUpperCase(Locale.getDefault()), value));
        return new Session(new SnowflakeDriver().connect("jdbc:snowflake://" + account.url(), properties));
    }
}
