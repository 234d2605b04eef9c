package io.nificdc.connectors.mysql.server;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.HostAddress;

/**
 * The address of MySQL and the connector's credentials. This is not a record, whose toString would show the password.
 */
public final class MySqlLogin {
    private static final Pattern SCHEME = Pattern.compile("(?i)^(?:jdbc:)?(?:mysql|mariadb)://");
    private static final Pattern PASSWORD = Pattern.compile("(?i)^[^?]*@|^[^=]*@|(password\\d*|pwd)\\s*=");

    /**
     * The URL may override these driver settings. TCP keepalive ends a half-open connection on which a long query
     * waits.
     */
    private static final Map<String, String> DEFAULTS = Map.of(
            "connectTimeout",
            "10000",
            "socketTimeout",
            "15000",
            "tcpKeepIdle",
            "15",
            "tcpKeepInterval",
            "5",
            "tcpKeepCount",
            "6");

    private final Configuration configuration;

    public MySqlLogin(String url, String user, String password) {
        this(url, user, password, "");
    }

    /** Throws {@link IllegalArgumentException}, with a message for the user, on a URL that cannot work. */
    public MySqlLogin(String url, String user, String password, String keyStorePassword) {
        Matcher scheme = SCHEME.matcher(url.strip());
        if (!scheme.find()) {
            throw new IllegalArgumentException(
                    "the URL must look like jdbc:mysql://host:3306 or jdbc:mariadb://host:3306. The host is the endpoint that a cloud console shows, and for Cloud SQL an IP address, not the connection name");
        }
        String rest = scheme.replaceFirst("");
        if (PASSWORD.matcher(rest).find()) {
            throw new IllegalArgumentException(
                    "the URL holds a login or a password, where everybody could read it. Give the user and each password on their own");
        }
        Properties defaults = new Properties();
        defaults.putAll(DEFAULTS);
        try {
            configuration = Configuration.parse("jdbc:mariadb://" + rest, defaults).toBuilder()
                    .user(user.strip())
                    .password(password)
                    .keyStorePassword(keyStorePassword.isEmpty() ? null : keyStorePassword)
                    // Deferred validation accepts an unknown certificate in return for a later proof, which the binlog
                    // login does not check.
                    .deferCertificateValidation(false)
                    .allowLocalInfile(false)
                    .tinyInt1isBit(false)
                    .useServerPrepStmts(false)
                    .autocommit(true)
                    .build();
        } catch (SQLException e) {
            throw new IllegalArgumentException("the URL cannot be read: " + e.getMessage(), e);
        }
        if (configuration.addresses().size() != 1 || address().host == null) {
            throw new IllegalArgumentException(
                    "the URL must name exactly one host, since the binary log belongs to one server");
        }
    }

    public Configuration configuration() {
        return configuration;
    }

    public HostAddress address() {
        return configuration.addresses().getFirst();
    }

    public String uri() {
        return "mysql://" + address().host + ":" + address().port;
    }

    public Connection connect() throws SQLException {
        return org.mariadb.jdbc.NonRegisteringDriver.connect(configuration);
    }
}
