package io.nificdc.api.support;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.HexFormat;

/** Finds an escape in JSON that is half of a surrogate pair. JSON's grammar allows one, but it is not valid Unicode. */
public final class SurrogateEscapes {
    public static final int ESCAPE_BYTES = 6;

    private SurrogateEscapes() {}

    /** Returns the index of the first escape that is half of a surrogate pair, or -1 if there is none. */
    public static int findHalf(byte[] json, int from, int end) {
        for (int at = from; at < end; at++) {
            if (json[at] == '\\') {
                char unit = escapedUnit(json, at, end);
                if (Character.isSurrogatePair(unit, escapedUnit(json, at + ESCAPE_BYTES, end))) {
                    at += ESCAPE_BYTES;
                } else if (Character.isSurrogate(unit)) {
                    return at;
                }
                // The escaped character may be another backslash.
                at++;
            }
        }
        return -1;
    }

    /** Returns the UTF-16 unit of the hexadecimal escape at this index, or 0 if there is no such escape. */
    private static char escapedUnit(byte[] json, int at, int end) {
        return at + ESCAPE_BYTES <= end && json[at] == '\\' && json[at + 1] == 'u'
                ? (char) HexFormat.fromHexDigits(new String(json, at + 2, 4, US_ASCII))
                : 0;
    }
}
