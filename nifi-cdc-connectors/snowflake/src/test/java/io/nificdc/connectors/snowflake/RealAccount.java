package io.nificdc.connectors.snowflake;

import io.nificdc.connectors.snowflake.login.Account;
import io.nificdc.connectors.snowflake.login.HttpProxy;
import io.nificdc.connectors.snowflake.login.KeyPairCredential;
import io.nificdc.connectors.snowflake.login.PrivateKeys;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The account that the environment names for {@code ./cdc test --snowflake}. */
final class RealAccount {
    private RealAccount() {}

    static SnowflakeLogin login() {
        UnaryOperator<String> variable =
                name -> System.getenv().getOrDefault("SNOWFLAKE_" + name, "").strip();
        Account account = Account.of(variable.apply("ACCOUNT"), false);
        return new SnowflakeLogin(
                variable.apply("URL").isEmpty() ? account : account.at(Account.parseUrl(variable.apply("URL"))),
                new KeyPairCredential(
                        variable.apply("USER"),
                        PrivateKeys.read(
                                Path.of(variable.apply("PRIVATE_KEY_FILE")),
                                System.getenv().getOrDefault("SNOWFLAKE_PRIVATE_KEY_PASSWORD", ""))),
                variable.apply("ROLE"),
                variable.apply("WAREHOUSE"),
                variable.apply("TEST_DATABASE"),
                Optional.of(variable.apply("PROXY_URL"))
                        .filter(url -> !url.isEmpty())
                        .map(url -> new HttpProxy(
                                HttpProxy.parseAddress(url),
                                variable.apply("PROXY_USERNAME"),
                                System.getenv().getOrDefault("SNOWFLAKE_PROXY_PASSWORD", ""))));
    }
}
