package io.nificdc.connectors.tls;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Recognises loopback hosts, which need no TLS because a connection to them does not leave this machine. */
public final class Loopback {
    private static final Pattern NAME_OR_IPV4 =
            Pattern.compile("(?i)localhost\\.?|127(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}");

    private Loopback() {}

    /**
     * Returns whether a host, given without a port, is loopback. Only the text counts, because DNS may give another
     * answer later.
     */
    public static boolean is(@Nullable String host) {
        if (host == null) {
            return false;
        }
        if (!host.contains(":")) {
            return NAME_OR_IPV4.matcher(host).matches();
        }
        try {
            // A name in brackets is parsed as an IPv6 address, and never looked up in DNS.
            return InetAddress.getByName("[" + StringUtils.strip(host, "[]") + "]")
                    .isLoopbackAddress();
        } catch (UnknownHostException noAddress) {
            return false;
        }
    }
}
