package io.nificdc.connectors.snowflake.login;

import static java.util.Objects.requireNonNullElse;

import io.nificdc.connectors.tls.Loopback;
import java.net.URI;
import java.net.URL;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A Snowflake account and its address.
 *
 * @param name the account as logins and tokens name it: in upper case, without a region
 */
public record Account(String name, URI url) {
    private static final Pattern IDENTIFIER = Pattern.compile(
            "(?:https?://)?([\\w-]+(?:\\.[\\w-]+)*?)(\\.privatelink)?(?:\\.snowflakecomputing\\.com)?(?::443)?/?");
    private static final Pattern URL =
            Pattern.compile("(?:jdbc:snowflake://)?(https?://)?([a-z\\d_.-]+(?::\\d{1,5})?)/?");
    /**
     * Matches the address of a Snowsight page under an organization and an account. An address under a region has a
     * hyphen or a dot in its first part, and does not match.
     */
    private static final String SNOWSIGHT = "^(?:https://)?app\\.snowflake\\.com/([a-z\\d]+)/(\\w+)(?:[/#].*)?$";

    private static final int LONGEST = 255;

    /** Throws {@link IllegalArgumentException}, with a message for the user, on text that it cannot read. */
    public static Account of(String identifier, boolean privateConnectivity) {
        Matcher parts =
                IDENTIFIER.matcher(identifier.strip().toLowerCase(Locale.ROOT).replaceFirst(SNOWSIGHT, "$1-$2"));
        if (identifier.length() > LONGEST || !parts.matches()) {
            throw new IllegalArgumentException(
                    "it must look like myorg-myaccount. This prints it: SELECT CURRENT_ORGANIZATION_NAME() || '-' || CURRENT_ACCOUNT_NAME()");
        }
        // Snowsight copies an identifier as organization.account. A locator with a region differs from that by a
        // hyphen or a third part.
        String host = parts.group(1).replaceFirst("^(\\w+)\\.(\\w+)$", "$1-$2");
        String link = privateConnectivity || parts.group(2) != null ? ".privatelink" : "";
        return new Account(
                host.split("\\.")[0].toUpperCase(Locale.ROOT),
                URI.create("https://" + host.replace('_', '-') + link + ".snowflakecomputing.com"));
    }

    /** Throws {@link IllegalArgumentException}, with a message for the user, on text that it cannot read. */
    public static URI parseUrl(String typed) {
        Matcher parts = URL.matcher(typed.strip().toLowerCase(Locale.ROOT));
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "it must look like https://myorg-myaccount.snowflakecomputing.com, with no path, login or options");
        }
        URI url = URI.create(
                requireNonNullElse(parts.group(1), "https://") + parts.group(2).replace('_', '-'));
        if (url.getScheme().equals("http") && !Loopback.is(url.getHost())) {
            throw new IllegalArgumentException(
                    "http would show tokens and rows to the network. Begin the address with https://");
        }
        return url;
    }

    /**
     * Returns the address of a host that Snowflake has named. Only a loopback host may use http, even if the account
     * is reached through a proxy on loopback.
     */
    public URI urlOf(String hostAndPort) {
        URI secure = URI.create("https://" + hostAndPort);
        return Loopback.is(secure.getHost()) ? URI.create(url.getScheme() + "://" + hostAndPort) : secure;
    }

    public Account at(URI otherUrl) {
        return new Account(name, otherUrl);
    }
}
