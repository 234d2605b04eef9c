package io.nificdc.connectors.mongodb.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mongodb.ConnectionString;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * A connection string, split into the part that the driver reads and the options that the connector handles itself,
 * because the driver would ignore them or refuse them without a user name.
 */
public final class ConnectionUri {
    private static final Pattern FORM = Pattern.compile("(?i)(mongodb(?:\\+srv)?)://([^/?]+)/?([^?]*)\\??(.*)");
    private static final Pattern SECRET = Pattern.compile("(?i).*(password|token).*|authMechanismProperties");

    private static final String AUTH_SOURCE = "authSource";
    private static final String AUTH_MECHANISM = "authMechanism";
    private static final String CA_FILE = "tlsCAFile";
    private static final String KEY_FILE = "tlsCertificateKeyFile";
    private static final String ANY_CERTIFICATE = "tlsAllowInvalidCertificates";

    private final String servers;
    private final String database;
    private final List<String> driverOptions = new ArrayList<>();
    private final Map<String, String> ownOptions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** Parses a URI without a DNS lookup, or throws {@link IllegalArgumentException} with a message for the user. */
    public ConnectionUri(String typed) {
        Matcher parts = FORM.matcher(
                typed.strip().replaceFirst("(?s)^([\"'])(.*)\\1$", "$2").replaceAll("\\s*[\\r\\n]\\s*", ""));
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "it must be like mongodb://host1:27017,host2:27017/?replicaSet=rs0 or mongodb+srv://cluster.example.com");
        }
        // A password may hold a slash or a question mark, which would end the hosts early.
        if ((parts.group(2) + parts.group(3)).contains("@")
                || parts.group(4).matches("[^=]*@.*")
                || (parts.group(4).contains("@") && parts.group(2).matches("[^,\\[]*:(?!\\d+(,|$)).*"))) {
            throw new IllegalArgumentException(
                    "it must hold no login, since it is not kept secret. Take out all from after :// up to the @, and set MongoDB Username and MongoDB Password");
        }
        servers =
                parts.group(1).toLowerCase(Locale.ROOT) + "://" + parts.group(2).replace(" ", "");
        database = parts.group(3).strip();
        Arrays.stream(parts.group(4).split("[&;]"))
                .filter(option -> !option.isBlank())
                .forEach(this::addOption);
        mechanism();
        if (option(ANY_CERTIFICATE).filter("true"::equalsIgnoreCase).isPresent()) {
            throw new IllegalArgumentException(
                    "the server's certificate is always verified. In place of " + ANY_CERTIFICATE + ", give " + CA_FILE
                            + "=<the certificate of its CA, or its own if it is self-signed>");
        }
        var unused = new ConnectionString(forDriver(), (name, type) -> List.of());
    }

    private void addOption(String option) {
        String name = decode(StringUtils.substringBefore(option, "="));
        String value = StringUtils.substringAfter(option, "=").strip();
        if (SECRET.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    "it must not have the option " + name
                            + ", since it is not kept secret. Passwords have parameters of their own, and logins with cloud credentials are not supported");
        }
        if (Stream.of(AUTH_SOURCE, AUTH_MECHANISM, CA_FILE, KEY_FILE, ANY_CERTIFICATE)
                .anyMatch(name::equalsIgnoreCase)) {
            ownOptions.put(name, decode(value));
        } else {
            // The driver would change the letter case by the JVM's locale.
            driverOptions.add(name.toLowerCase(Locale.ROOT) + "=" + value);
        }
    }

    private static String decode(String text) {
        return URLDecoder.decode(text.replace("+", "%2B"), UTF_8).strip();
    }

    private Optional<String> option(String name) {
        return Optional.ofNullable(ownOptions.get(name)).filter(value -> !value.isEmpty());
    }

    /** Returns the scheme and the hosts. */
    String servers() {
        return servers;
    }

    String forDriver() {
        return servers + "/?" + String.join("&", driverOptions);
    }

    /**
     * Returns the database that holds the user. The URI's own database does not count for mongodb+srv, because a
     * hosted cluster names admin in its DNS record.
     */
    Optional<String> authSource() {
        return option(AUTH_SOURCE)
                .or(() -> Optional.of(decode(database)).filter(name -> !name.isEmpty() && !servers.contains("+srv")));
    }

    AuthMechanism mechanism() {
        return AuthMechanism.parse(option(AUTH_MECHANISM).orElse(""));
    }

    Optional<Path> caFile() {
        return option(CA_FILE).map(Path::of);
    }

    Optional<Path> keyFile() {
        return option(KEY_FILE).map(Path::of);
    }
}
