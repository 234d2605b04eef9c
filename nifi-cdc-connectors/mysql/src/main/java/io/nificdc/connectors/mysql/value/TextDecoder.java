package io.nificdc.connectors.mysql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nificdc.api.model.RowWriter;
import io.nificdc.api.support.Utf8Buffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Map;

/** Converts text in one of MySQL's character sets to UTF-8. */
public sealed interface TextDecoder {

    void append(byte[] bytes, int from, int size, Utf8Buffer text);

    default void write(byte[] bytes, int from, int size, Utf8Buffer scratch, RowWriter row) {
        append(bytes, from, size, scratch);
        scratch.moveTo(row);
    }

    default byte[] toUtf8(byte[] bytes) {
        Utf8Buffer text = new Utf8Buffer();
        append(bytes, 0, bytes.length, text);
        return text.toArray();
    }

    record Unchanged() implements TextDecoder {
        @Override
        public void append(byte[] bytes, int from, int size, Utf8Buffer text) {
            text.append(bytes, from, size);
        }

        @Override
        public void write(byte[] bytes, int from, int size, Utf8Buffer scratch, RowWriter row) {
            row.writeBytes(bytes, from, size);
        }
    }

    /** Decodes UTF-16 and ucs2 with Java's charsets, which agree with MySQL on them. */
    record Standard(Charset charset) implements TextDecoder {
        @Override
        public void append(byte[] bytes, int from, int size, Utf8Buffer text) {
            byte[] utf8 = decode(bytes, from, size, charset, text).getBytes(UTF_8);
            text.append(utf8, 0, utf8.length);
        }
    }

    /** Decodes code point by code point, as Java's own decoder would drop a U+FEFF at the start. */
    record Utf32() implements TextDecoder {
        @Override
        public void append(byte[] bytes, int from, int size, Utf8Buffer text) {
            StringBuilder decoded = new StringBuilder(size / Integer.BYTES);
            for (int at = from; at + Integer.BYTES <= from + size; at += Integer.BYTES) {
                int codePoint = (int) ByteCursor.bigEndian(bytes, at, Integer.BYTES);
                if (Character.isValidCodePoint(codePoint) && Character.getType(codePoint) != Character.SURROGATE) {
                    decoded.appendCodePoint(codePoint);
                } else {
                    decoded.append('\ufffd');
                    text.markReplaced();
                }
            }
            byte[] utf8 = decoded.toString().getBytes(UTF_8);
            text.append(utf8, 0, utf8.length);
        }
    }

    /** Marks the text if the bytes do not survive a round trip, as half of a surrogate pair in ucs2 does not. */
    private static String decode(byte[] bytes, int from, int size, Charset charset, Utf8Buffer text) {
        String decoded = new String(bytes, from, size, charset);
        byte[] again = decoded.getBytes(charset);
        if (!Arrays.equals(bytes, from, from + size, again, 0, again.length)) {
            text.markReplaced();
        }
        return decoded;
    }

    /**
     * Decodes GB18030. Java follows the 2022 edition and MySQL that of 2005, between which 18 pairs of characters were
     * swapped.
     */
    record Gb18030() implements TextDecoder {
        private static final Charset CHARSET = Charset.forName("GB18030");
        private static final String SWAPPED = "\ue78d\ufe10\ue78e\ufe12\ue78f\ufe11\ue790\ufe13\ue791\ufe14\ue792\ufe15"
                + "\ue793\ufe16\ue794\ufe17\ue795\ufe18\ue796\ufe19\ue81e\u9fb4\ue826\u9fb5"
                + "\ue82b\u9fb6\ue82c\u9fb7\ue832\u9fb8\ue843\u9fb9\ue854\u9fba\ue864\u9fbb";

        @Override
        public void append(byte[] bytes, int from, int size, Utf8Buffer text) {
            char[] characters = decode(bytes, from, size, CHARSET, text).toCharArray();
            for (int i = 0; i < characters.length; i++) {
                int swapped = SWAPPED.indexOf(characters[i]);
                characters[i] = swapped < 0 ? characters[i] : SWAPPED.charAt(swapped ^ 1);
            }
            byte[] utf8 = new String(characters).getBytes(UTF_8);
            text.append(utf8, 0, utf8.length);
        }
    }

    /**
     * Decodes the other character sets with tables from the server, because Java's tables differ from MySQL's.
     *
     * @param singleByte the UTF-8 of each character of one byte, and null for bytes that begin a longer one
     * @param multiByte the UTF-8 of the longer characters, by their bytes as a big-endian number
     */
    record ServerTables(byte[][] singleByte, Map<Integer, byte[]> multiByte) implements TextDecoder {
        private static final int MAX_CHARACTER_BYTES = 3;

        @Override
        public void append(byte[] bytes, int from, int size, Utf8Buffer text) {
            int end = from + size;
            for (int at = from; at < end; ) {
                byte[] utf8 = singleByte[bytes[at] & 0xFF];
                int width = utf8 == null ? Math.min(MAX_CHARACTER_BYTES, end - at) + 1 : 1;
                // Try the longest first, because eucjpms also accepts the start of a three-byte character as a whole
                // one.
                while (utf8 == null && --width > 1) {
                    utf8 = multiByte.get((int) ByteCursor.bigEndian(bytes, at, width));
                }
                // The server's own conversion gives a question mark for a character that Unicode lacks.
                if (utf8 == null || (utf8[0] == '?' && bytes[at] != '?')) {
                    text.markReplaced();
                }
                if (utf8 == null) {
                    text.append('?');
                    at++;
                } else {
                    text.append(utf8, 0, utf8.length);
                    at += width;
                }
            }
        }
    }
}
