package io.nificdc.connectors.postgresql.server;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.Driver;
import org.postgresql.PGProperty;
import org.postgresql.ssl.DefaultJavaSSLFactory;

/**
 * The address of PostgreSQL and the connector's credentials. This is not a record, whose toString would show the
 * password.
 */
public final class PostgresLogin {
    private static final Pattern SCHEME = Pattern.compile("(?i)^(?:jdbc:)?postgres(?:ql)?://");
    private static final Pattern PASSWORD = Pattern.compile("(?i)^[^?]*@|^[^=]*@|password\\s*=");
    private static final Pattern HOST_AND_DATABASE = Pattern.compile("[^/?,]+/[^/?]+(\\?.*)?");

    /** The URL may override these driver settings. */
    private static final Map<String, String> DEFAULTS = Map.of(
            "connectTimeout",
            "10",
            "socketTimeout",
            "15",
            "tcpKeepAlive",
            "true",
            "sslmode",
            "verify-full",
            "gssEncMode",
            "disable",
            "ApplicationName",
            "nifi-cdc");

    /**
     * The URL cannot override these settings: values arrive as text, and the server infers the type of each parameter.
     */
    private static final Map<String, String> FIXED =
            Map.of("binaryTransfer", "false", "stringtype", "unspecified", "assumeMinServerVersion", "12");

    /**
     * These settings make the server print values alike whatever the defaults of the server, the database or the role.
     * With row_security off, a policy fails a query instead of filtering it.
     */
    private static final String SESSION_SETTINGS = """
    SELECT pg_catalog.set_config(name, value, false) FROM (VALUES ('DateStyle', 'ISO, MDY'), ('IntervalStyle', 'postgres'),
      ('TimeZone', 'UTC'), ('extra_float_digits', '3'), ('bytea_output', 'hex'), ('search_path', 'pg_catalog, public'),
      ('standard_conforming_strings', 'on'), ('quote_all_identifiers', 'off'), ('row_security', 'off'), ('jit', 'off'),
      ('default_transaction_isolation', 'read committed'), ('lock_timeout', '5s'), ('statement_timeout', '0'),
      ('transaction_timeout', '0'), ('idle_session_timeout', '0'), ('idle_in_transaction_session_timeout', '0')
    ) AS wanted (name, value) WHERE pg_catalog.current_setting(name, true) IS NOT NULL""";

    private final Properties properties;

    /** Throws {@link IllegalArgumentException}, with a message for the user, on a URL that cannot work. */
    public PostgresLogin(String url, String user, String password, String keyPassword) {
        Matcher scheme = SCHEME.matcher(url.strip());
        String rest = scheme.find() ? scheme.replaceFirst("") : "";
        if (PASSWORD.matcher(rest).find()) {
            throw new IllegalArgumentException(
                    "the URL holds a login or a password, where everybody could read it. Give the user and each password on their own");
        }
        Properties given = new Properties();
        given.putAll(DEFAULTS);
        Properties parsed =
                HOST_AND_DATABASE.matcher(rest).matches() ? Driver.parseURL("jdbc:postgresql://" + rest, given) : null;
        if (parsed == null) {
            throw new IllegalArgumentException(
                    "the URL must name one host and a database, like jdbc:postgresql://host:5432/shop");
        }
        properties = parsed;
        properties.putAll(FIXED);
        PGProperty.USER.set(properties, user.strip());
        PGProperty.PASSWORD.set(properties, password);
        PGProperty.SSL_PASSWORD.set(properties, keyPassword);
        // The driver would look for a CA in the home folder, and not in the JVM's trust store.
        if (!PGProperty.SSL_ROOT_CERT.isPresent(properties)
                && !PGProperty.SSL_KEY.isPresent(properties)
                && properties
                        .getProperty("sslmode", "")
                        .toLowerCase(Locale.ROOT)
                        .startsWith("verify")) {
            properties.putIfAbsent(PGProperty.SSL_FACTORY.getName(), DefaultJavaSSLFactory.class.getName());
        }
    }

    public String uri() {
        return "postgresql://" + PGProperty.PG_HOST.getOrDefault(properties) + ":"
                + PGProperty.PG_PORT.getOrDefault(properties) + "/" + PGProperty.PG_DBNAME.getOrDefault(properties);
    }

    public String user() {
        return properties.getProperty("user", "");
    }

    public Connection connect() throws SQLException {
        return connect(Map.of());
    }

    /** Opens a connection that accepts replication commands as well as SQL. */
    public Connection connectForReplication() throws SQLException {
        return connect(Map.of("replication", "database", "preferQueryMode", "simple", "allowEncodingChanges", "true"));
    }

    private Connection connect(Map<String, String> more) throws SQLException {
        Properties all = new Properties();
        all.putAll(properties);
        all.putAll(more);
        Connection connection = requireNonNull(new Driver().connect("jdbc:postgresql://", all));
        try (Statement statement = connection.createStatement()) {
            statement.execute(SESSION_SETTINGS);
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }
}
