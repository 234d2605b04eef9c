package io.nificdc.api.model;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * 64-bit hashes that stand for long texts in the state, which has no room for them. The hash function is part of the
 * stored format.
 */
public final class Fingerprints {
    private Fingerprints() {}

    public static long of(String text) {
        return org.apache.avro.SchemaNormalization.fingerprint64(text.getBytes(UTF_8));
    }
}
