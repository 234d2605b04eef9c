package io.nificdc.connectors.snowflake.login;

import java.io.IOException;
import java.util.Map;

/** What proves who the connector is. */
public sealed interface Credential permits KeyPairCredential, ManagedCredential {
    /** The driver's properties for one login. */
    Map<String, Object> jdbcProperties() throws IOException;

    /** A bearer token for the REST API, good for a few minutes at least. */
    String bearerToken(Account account, String role) throws IOException;
}
