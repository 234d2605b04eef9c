package io.nificdc.standin;

import com.auth0.jwt.JWT;
import com.auth0.jwt.algorithms.Algorithm;
import com.auth0.jwt.exceptions.JWTVerificationException;
import com.auth0.jwt.interfaces.DecodedJWT;
import java.security.interfaces.RSAPublicKey;
import java.time.Duration;
import java.util.Base64;
import org.apache.commons.codec.digest.DigestUtils;

/** Checks the JWTs that clients sign with the user's private key. */
record TokenCheck(RSAPublicKey publicKey) {
    private static final Duration MAX_LIFETIME = Duration.ofHours(1);

    boolean accepts(String jwt) {
        String subject = Settings.ACCOUNT + "." + Settings.USER;
        try {
            DecodedJWT token = JWT.require(Algorithm.RSA256(publicKey))
                    .withSubject(subject)
                    .withIssuer(subject + ".SHA256:"
                            + Base64.getEncoder().encodeToString(DigestUtils.sha256(publicKey.getEncoded())))
                    .withClaimPresence("iat")
                    .withClaimPresence("exp")
                    .build()
                    .verify(jwt);
            return !token.getExpiresAtAsInstant()
                            .isAfter(token.getIssuedAtAsInstant().plus(MAX_LIFETIME))
                    && (token.getClaim("scp").isMissing()
                            || token.getClaim("scp").asString().equals("session:role:" + Settings.ROLE));
        } catch (JWTVerificationException e) {
            return false;
        }
    }
}
