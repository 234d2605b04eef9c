package io.nificdc.connectors.snowflake.load.classic;

import io.nificdc.connectors.snowflake.login.KeyPairCredential;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import java.sql.SQLException;
import java.util.Optional;

/** Says where classic Snowpipe Streaming can be used, for the ingestion methods that choose it. */
public final class ClassicLimits {
    private ClassicLimits() {}

    public static boolean supports(SnowflakeLogin login) {
        return obstacle(login).isEmpty();
    }

    /** Says why the ingest SDK cannot serve a login, and what to do. */
    public static Optional<String> obstacle(SnowflakeLogin login) {
        if (!(login.credential() instanceof KeyPairCredential)) {
            return Optional.of(
                    "Snowpipe Streaming Classic cannot use the SNOWFLAKE_MANAGED token. Set Ingestion Method to Automatic, or log in by KEY_PAIR");
        }
        return login.proxy()
                .map(
                        unused ->
                                "Snowpipe Streaming Classic would bypass Snowflake Proxy URL. Set Ingestion Method to Automatic, or set the proxy for the whole JVM instead");
    }

    /** Iceberg version 0 stands for a standard table. */
    public static void requireIceberg(int version) throws SQLException {
        if (version >= 3) {
            throw new SQLException(
                    "Snowpipe Streaming Classic cannot write Iceberg version 3. Set Ingestion Method to Automatic");
        }
    }
}
