package io.nificdc.connectors.snowflake.login;

import java.io.IOException;
import java.util.Map;

/** Proves the connector's identity to Snowflake. */
public sealed interface Credential permits KeyPairCredential, ManagedCredential {
    /** Returns the JDBC driver's properties for one login. */
    Map<String, Object> jdbcProperties() throws IOException;

    /** Returns a bearer token for the REST API, which is valid for a few minutes at least. */
    String bearerToken(Account account, String role) throws IOException;
}
