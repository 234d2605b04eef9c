package io.nificdc.connectors.tls;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The hosts that need no TLS, because a connection to them does not leave this machine. */
public final class Loopback {
    private static final Pattern NAME_OR_IPV4 =
            Pattern.compile("(?i)localhost\\.?|127(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}");

    private Loopback() {}

    /** Goes by the text alone, since a name server may answer differently tomorrow. The host has no port. */
    public static boolean is(@Nullable String host) {
        if (host == null) {
            return false;
        }
        if (!host.contains(":")) {
            return NAME_OR_IPV4.matcher(host).matches();
        }
        try {
            // What stands in brackets is parsed as an IPv6 address, and never looked up.
            return InetAddress.getByName("[" + StringUtils.strip(host, "[]") + "]")
                    .isLoopbackAddress();
        } catch (UnknownHostException noAddress) {
            return false;
        }
    }
}
