package io.nificdc.connectors.mysql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nificdc.core.model.RowWriter;
import java.nio.charset.Charset;
import java.util.Map;

/** Turns one of MySQL's character sets into UTF-8. */
public sealed interface TextDecoder {
    TextDecoder UNCHANGED = new Unchanged();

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

    /** For the encodings of all of Unicode, on which Java and MySQL agree. */
    record Standard(Charset charset) implements TextDecoder {
        @Override
        public void append(byte[] bytes, int from, int size, Utf8Buffer text) {
            byte[] utf8 = new String(bytes, from, size, charset).getBytes(UTF_8);
            text.append(utf8, 0, utf8.length);
        }
    }

    /**
     * For the others, where Java's tables differ from MySQL's.
     *
     * @param singleByte the UTF-8 of each character of one byte, and null for bytes that begin a longer one
     * @param multiByte the UTF-8 of the longer characters, by their bytes as a big-endian number
     */
    record Tabled(byte[][] singleByte, Map<Integer, byte[]> multiByte) implements TextDecoder {
        private static final int LONGEST_CHARACTER = 3;

        @Override
        public void append(byte[] bytes, int from, int size, Utf8Buffer text) {
            int end = from + size;
            for (int at = from; at < end; ) {
                byte[] utf8 = singleByte[bytes[at] & 0xFF];
                int width = 1;
                while (utf8 == null && width < LONGEST_CHARACTER && at + width < end) {
                    width++;
                    utf8 = multiByte.get((int) Bytes.bigEndian(bytes, at, width));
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
