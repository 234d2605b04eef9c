package io.nificdc.connectors.snowflake.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nificdc.connectors.tls.Loopback;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The HTTP proxy through which Snowflake is reached. This is not a record, because a record's toString would show the password. */
public final class HttpProxy {
    private static final Pattern ADDRESS = Pattern.compile("(?:http://)?([a-z\\d_.-]+|\\[[a-f\\d:]+]):(\\d{1,5})/?");
    private static final int LAST_PORT = 65_535;

    private final InetSocketAddress address;
    private final String username;
    private final String password;

    /** The username and the password are empty for a proxy that needs no login. */
    public HttpProxy(InetSocketAddress address, String username, String password) {
        this.address = address;
        this.username = username;
        this.password = password;
    }

    /** Throws {@link IllegalArgumentException}, with a message for the user, on text that it cannot read. */
    public static InetSocketAddress parseAddress(String typed) {
        Matcher parts = ADDRESS.matcher(typed.strip().toLowerCase(Locale.ROOT));
        int port = parts.matches() ? Integer.parseInt(parts.group(2)) : 0;
        if (port == 0 || port > LAST_PORT) {
            throw new IllegalArgumentException(
                    "it must look like http://proxy.example.com:3128, with a port and no login. The traffic is encrypted inside the proxy's tunnel, so the address begins with http");
        }
        return InetSocketAddress.createUnresolved(parts.group(1), port);
    }

    public ProxySelector selector() {
        return ProxySelector.of(address);
    }

    /** Returns the value of the Proxy-Authorization header, if the proxy has a login. */
    public Optional<String> authorization() {
        return username.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "Basic " + Base64.getEncoder().encodeToString((username + ":" + password).getBytes(UTF_8)));
    }

    boolean isLoopback() {
        return Loopback.is(address.getHostString());
    }

    /** The driver also applies these properties to its uploads to cloud storage. */
    Map<String, String> jdbcProperties() {
        return Map.of(
                "useProxy",
                "true",
                "proxyHost",
                address.getHostString(),
                "proxyPort",
                Integer.toString(address.getPort()),
                "proxyUser",
                username,
                "proxyPassword",
                password);
    }
}
