package io.nificdc.connectors.mongodb.server;

import java.util.Arrays;
import java.util.Locale;

/** The ways in which the connector can authenticate to MongoDB. */
public enum AuthMechanism {
    /** Uses whichever SCRAM variant the server supports if there is a user name, and otherwise does not log in. */
    AUTOMATIC,
    NONE,
    SCRAM_SHA_256,
    SCRAM_SHA_1,
    MONGODB_X509,
    PLAIN;

    private static final String CHOICES = "Automatic, None, SCRAM-SHA-256, SCRAM-SHA-1, MONGODB-X509 or PLAIN";

    /** Parses a mechanism's name, or throws {@link IllegalArgumentException} with a message for the user. */
    public static AuthMechanism parse(String typed) {
        String letters = letters(typed);
        if (letters.matches("(MONGODB)?(AWS|OIDC)")) {
            throw new IllegalArgumentException(
                    "MONGODB-AWS and MONGODB-OIDC need cloud credentials, which this connector does not look for. Create a database user with a password, and use SCRAM-SHA-256");
        }
        return Arrays.stream(values())
                .filter(mechanism -> letters(mechanism.name()).equals(letters.isEmpty() ? "AUTOMATIC" : letters))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("the mechanism must be " + CHOICES));
    }

    private static String letters(String text) {
        return text.toUpperCase(Locale.ROOT).replaceAll("[\\s\\p{Punct}]", "");
    }
}
