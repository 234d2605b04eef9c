package io.nificdc.api.codec;

import io.nificdc.api.error.UnavailableException;

/** The rule that all stored formats share: each has a version number, and an unknown newer version is refused. */
public final class StoredFormat {
    private StoredFormat() {}

    public static void requireKnown(String what, long found, int newestKnown) {
        if (found > newestKnown) {
            throw new UnavailableException(what + " has format " + found + ", but this version reads formats up to "
                    + newestKnown + ". Install the newer nifi-cdc NAR again.");
        }
    }
}
