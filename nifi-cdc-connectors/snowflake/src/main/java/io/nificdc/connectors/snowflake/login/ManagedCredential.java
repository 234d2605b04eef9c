package io.nificdc.connectors.snowflake.login;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The token that Snowflake keeps fresh in a folder of an Openflow runtime. The file is read again for each use. */
public record ManagedCredential(Path folder) implements Credential {
    public static final ManagedCredential OF_THIS_RUNTIME = new ManagedCredential(Path.of("/snowflake"));

    @Override
    public Map<String, Object> jdbcProperties() throws IOException {
        return Files.exists(workloadToken())
                ? Map.of(
                        "authenticator",
                        "workload_identity",
                        "workloadIdentityProvider",
                        "OIDC",
                        "token",
                        read(workloadToken()))
                : Map.of("authenticator", "oauth", "token", read(sessionToken()));
    }

    @Override
    public String bearerToken(Account account, String role) throws IOException {
        return Files.exists(workloadToken()) ? "WIF.OIDC." + read(workloadToken()) : read(sessionToken());
    }

    private Path workloadToken() {
        return folder.resolve("serviceaccount/token");
    }

    private Path sessionToken() {
        return folder.resolve("session/token");
    }

    private static String read(Path token) throws IOException {
        if (Files.notExists(token)) {
            throw new IOException(
                    "there is no " + token + ". SNOWFLAKE_MANAGED works only inside Openflow; elsewhere, use KEY_PAIR");
        }
        return Files.readString(token).strip();
    }
}
