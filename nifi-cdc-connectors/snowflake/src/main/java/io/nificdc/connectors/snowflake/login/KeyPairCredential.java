package io.nificdc.connectors.snowflake.login;

import com.auth0.jwt.JWT;
import com.auth0.jwt.JWTCreator;
import com.auth0.jwt.algorithms.Algorithm;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.interfaces.RSAPrivateCrtKey;
import java.security.spec.RSAPublicKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.StringUtils;

/** A user and its private key. This is not a record, because a record's toString would show the key. */
public final class KeyPairCredential implements Credential {
    private static final Duration TOKEN_LIFE = Duration.ofMinutes(59);

    private final String user;
    private final RSAPrivateCrtKey key;

    public KeyPairCredential(String user, RSAPrivateCrtKey key) {
        this.user = user.strip().toUpperCase(Locale.ROOT);
        this.key = key;
    }

    public String user() {
        return user;
    }

    /** Returns the public key in the form that ALTER USER takes. */
    public String publicKey() {
        return Base64.getEncoder().encodeToString(encodedPublicKey());
    }

    /** Returns the private key in the form that the ingest SDK takes. */
    public String privateKey() {
        return Base64.getEncoder().encodeToString(key.getEncoded());
    }

    @Override
    public Map<String, Object> jdbcProperties() {
        return Map.of("user", user, "privateKey", key);
    }

    @Override
    public String bearerToken(Account account, String role) {
        String subject = account.name() + "." + user;
        Instant now = Instant.now();
        JWTCreator.Builder token = JWT.create()
                .withIssuer(subject + ".SHA256:"
                        + Base64.getEncoder().encodeToString(DigestUtils.sha256(encodedPublicKey())))
                .withSubject(subject)
                .withIssuedAt(now)
                .withExpiresAt(now.plus(TOKEN_LIFE));
        return (role.isEmpty()
                        ? token
                        : token.withClaim(
                                "scp",
                                "session:role:"
                                        + (role.startsWith("\"")
                                                ? StringUtils.unwrap(role, '"')
                                                : role.toUpperCase(Locale.ROOT))))
                .sign(Algorithm.RSA256(key));
    }

    private byte[] encodedPublicKey() {
        try {
            return KeyFactory.getInstance("RSA")
                    .generatePublic(new RSAPublicKeySpec(key.getModulus(), key.getPublicExponent()))
                    .getEncoded();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
