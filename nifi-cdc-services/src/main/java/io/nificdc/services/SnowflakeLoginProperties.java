package io.nificdc.services;

import io.nificdc.connectors.snowflake.login.Account;
import io.nificdc.connectors.snowflake.login.HttpProxy;
import io.nificdc.connectors.snowflake.login.KeyPairCredential;
import io.nificdc.connectors.snowflake.login.ManagedCredential;
import io.nificdc.connectors.snowflake.login.PrivateKeys;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.services.api.PropertyChecks;
import io.nificdc.services.api.PropertyValues;
import java.net.URL;
import java.nio.file.Path;
import java.security.interfaces.RSAPrivateCrtKey;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.Validator;
import org.apache.nifi.processor.util.StandardValidators;
import org.jspecify.annotations.Nullable;

/** The properties that say where and as whom to log in to Snowflake. Those that Openflow has too have its names. */
public final class SnowflakeLoginProperties {
    enum Authentication {
        KEY_PAIR,
        SNOWFLAKE_MANAGED
    }

    private enum Connectivity {
        STANDARD,
        PRIVATE_CONNECTIVITY
    }

    public static final PropertyDescriptor DATABASE = PropertyChecks.text(
                    "Destination Database",
                    "The database for the tables. It must exist, and letter case counts: one that was created without quotes is in upper case.")
            .required(true)
            .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
            .build();
    public static final PropertyDescriptor ACCOUNT = PropertyChecks.text(
                    "Snowflake Account Identifier", "Such as myorg-myaccount. Leave it empty with SNOWFLAKE_MANAGED.")
            .addValidator(unlessBlank(identifier -> Account.of(identifier, false)))
            .build();
    public static final PropertyDescriptor AUTHENTICATION = PropertyChecks.text(
                    "Snowflake Authentication Strategy",
                    "KEY_PAIR, or inside Openflow SNOWFLAKE_MANAGED, which needs no account, user or key.")
            .defaultValue(Authentication.KEY_PAIR.name())
            .required(true)
            .addValidator(PropertyChecks.parsedBy(SnowflakeLoginProperties::authentication))
            .build();
    public static final PropertyDescriptor USERNAME = PropertyChecks.text(
                    "Snowflake Username", "The login name of the user that has the public key.")
            .build();
    public static final PropertyDescriptor PRIVATE_KEY = PropertyChecks.text(
                    "Snowflake Private Key",
                    "The content of the key file, encrypted or not. Set either this or Snowflake Private Key File.")
            .sensitive(true)
            .build();
    public static final PropertyDescriptor PRIVATE_KEY_FILE = PropertyChecks.text(
                    "Snowflake Private Key File", "The path of the key file, on every node.")
            .build();
    public static final PropertyDescriptor PRIVATE_KEY_PASSWORD = PropertyChecks.text(
                    "Snowflake Private Key Password", "For an encrypted key.")
            .sensitive(true)
            .build();
    public static final PropertyDescriptor ROLE = PropertyChecks.text(
                    "Snowflake Role",
                    "A role with USAGE and CREATE SCHEMA on the database, and USAGE on the warehouse. If empty, the user's default.")
            .build();
    public static final PropertyDescriptor WAREHOUSE = PropertyChecks.text(
                    "Snowflake Warehouse", "The warehouse for merges. If empty, the user's default.")
            .build();
    public static final PropertyDescriptor CONNECTIVITY = PropertyChecks.text(
                    "Snowflake Connection Strategy",
                    "STANDARD, or PRIVATE_CONNECTIVITY for the account's privatelink address.")
            .defaultValue(Connectivity.STANDARD.name())
            .required(true)
            .addValidator(PropertyChecks.parsedBy(SnowflakeLoginProperties::connectivity))
            .build();
    public static final PropertyDescriptor URL = PropertyChecks.text(
                    "Snowflake URL Override",
                    "The account's address, such as https://myorg-myaccount.snowflakecomputing.cn, if it does not follow from the identifier.")
            .addValidator(unlessBlank(Account::parseUrl))
            .build();

    public static final PropertyDescriptor PROXY = PropertyChecks.text(
                    "Snowflake Proxy URL",
                    "The HTTP proxy for all traffic to Snowflake, such as http://proxy.example.com:3128. If empty, the JVM's proxy settings apply.")
            .addValidator(unlessBlank(typed -> HttpProxy.parseAddress(PropertyValues.unquoted(typed))))
            .build();
    public static final PropertyDescriptor PROXY_USERNAME = PropertyChecks.text(
                    "Snowflake Proxy Username", "For a proxy that asks for a login.")
            .build();
    public static final PropertyDescriptor PROXY_PASSWORD = PropertyChecks.text(
                    "Snowflake Proxy Password", "For a proxy that asks for a login.")
            .sensitive(true)
            .build();

    static final List<PropertyDescriptor> ALL = List.of(
            DATABASE,
            ACCOUNT,
            AUTHENTICATION,
            USERNAME,
            PRIVATE_KEY,
            PRIVATE_KEY_FILE,
            PRIVATE_KEY_PASSWORD,
            ROLE,
            WAREHOUSE,
            CONNECTIVITY,
            URL,
            PROXY,
            PROXY_USERNAME,
            PROXY_PASSWORD);

    private SnowflakeLoginProperties() {}

    /**
     * Builds the login from the properties' values.
     *
     * @throws IllegalArgumentException with a message for the user, if the values do not make a login
     */
    public static SnowflakeLogin read(
            Function<PropertyDescriptor, @Nullable String> values, Map<String, String> environment) {
        Function<PropertyDescriptor, String> text = PropertyValues.orDefaults(values);
        boolean managed = authentication(text.apply(AUTHENTICATION)) == Authentication.SNOWFLAKE_MANAGED;
        Account account = managed
                ? accountOfRuntime(environment)
                : Account.of(
                        needed(text, ACCOUNT),
                        connectivity(text.apply(CONNECTIVITY)) == Connectivity.PRIVATE_CONNECTIVITY);
        return new SnowflakeLogin(
                text.apply(URL).isBlank() ? account : account.at(Account.parseUrl(text.apply(URL))),
                managed
                        ? ManagedCredential.OF_THIS_RUNTIME
                        : new KeyPairCredential(PropertyValues.unquoted(needed(text, USERNAME)), key(text)),
                text.apply(ROLE).strip(),
                text.apply(WAREHOUSE).strip(),
                PropertyValues.unquoted(needed(text, DATABASE)),
                proxy(text));
    }

    private static Optional<HttpProxy> proxy(Function<PropertyDescriptor, String> text) {
        String address = PropertyValues.unquoted(text.apply(PROXY));
        String username = text.apply(PROXY_USERNAME).strip();
        String password = text.apply(PROXY_PASSWORD);
        if (address.isEmpty()) {
            if (!username.isEmpty()) {
                throw new IllegalArgumentException(
                        "set Snowflake Proxy URL too, or leave Snowflake Proxy Username empty");
            }
            return Optional.empty();
        }
        if (username.isEmpty() != password.isEmpty()) {
            throw new IllegalArgumentException(
                    "set both Snowflake Proxy Username and Snowflake Proxy Password, or neither. ./cdc run takes the password from SNOWFLAKE_PROXY_PASSWORD");
        }
        return Optional.of(new HttpProxy(HttpProxy.parseAddress(address), username, password));
    }

    private static Account accountOfRuntime(Map<String, String> environment) {
        String host = environment.get("SNOWFLAKE_HOST");
        if (host == null) {
            throw new IllegalArgumentException(
                    "SNOWFLAKE_MANAGED works only inside Openflow, which sets SNOWFLAKE_HOST. Set Snowflake Authentication Strategy to KEY_PAIR");
        }
        return Account.of(environment.getOrDefault("SNOWFLAKE_ACCOUNT", host), false)
                .at(Account.parseUrl(host));
    }

    private static RSAPrivateCrtKey key(Function<PropertyDescriptor, String> text) {
        String inline = text.apply(PRIVATE_KEY);
        String file = PropertyValues.unquoted(text.apply(PRIVATE_KEY_FILE));
        if (inline.isBlank() == file.isBlank()) {
            throw new IllegalArgumentException(
                    "KEY_PAIR needs exactly one of Snowflake Private Key and Snowflake Private Key File");
        }
        if (file.contains("PRIVATE KEY")) {
            throw new IllegalArgumentException(
                    "Snowflake Private Key File takes a path. Put the key itself in Snowflake Private Key, which is kept secret");
        }
        String password = text.apply(PRIVATE_KEY_PASSWORD);
        try {
            return file.isBlank() ? PrivateKeys.parse(inline, password) : PrivateKeys.read(Path.of(file), password);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    (file.isBlank() ? PRIVATE_KEY : PRIVATE_KEY_FILE).getName() + ": " + e.getMessage(), e);
        }
    }

    private static String needed(Function<PropertyDescriptor, String> text, PropertyDescriptor property) {
        if (text.apply(property).isBlank()) {
            throw new IllegalArgumentException(property.getName() + " must be set");
        }
        return text.apply(property);
    }

    private static Authentication authentication(String typed) {
        return PropertyValues.option(Authentication.class, typed, "KEY_PAIR or SNOWFLAKE_MANAGED");
    }

    private static Connectivity connectivity(String typed) {
        return PropertyValues.option(Connectivity.class, typed, "STANDARD or PRIVATE_CONNECTIVITY");
    }

    private static Validator unlessBlank(Consumer<String> parser) {
        return PropertyChecks.parsedBy(typed -> {
            if (!typed.isBlank()) {
                parser.accept(typed);
            }
        });
    }
}
