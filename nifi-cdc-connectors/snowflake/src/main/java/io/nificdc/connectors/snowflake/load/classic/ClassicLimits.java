package io.nificdc.connectors.snowflake.load.classic;

import io.nificdc.connectors.snowflake.login.KeyPairCredential;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import java.sql.SQLException;

/** Says where classic Snowpipe Streaming can be used, for the ingestion methods that choose it. */
public final class ClassicLimits {
    private ClassicLimits() {}

    /** The ingest SDK logs in only with a key pair, and would bypass any proxy but the JVM's. */
    public static boolean supports(SnowflakeLogin login) {
        return login.credential() instanceof KeyPairCredential && login.proxy().isEmpty();
    }

    /** Iceberg version 0 stands for a standard table. */
    public static void requireIceberg(int version) throws SQLException {
        if (version >= 3) {
            throw new SQLException(
                    "Snowpipe Streaming Classic cannot write Iceberg version 3. Set Ingestion Method to Automatic");
        }
    }
}
