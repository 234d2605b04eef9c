package io.nificdc.api.topic;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Validates, parses and prints the JSON in records. Numbers keep all their digits. */
public final class JsonValues {
    public static final int MAX_DEPTH = 500;

    private static final int ESCAPE_BYTES = 6;
    private static final ObjectMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .disable(JsonFactory.Feature.CHARSET_DETECTION)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .build())
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    /** JSON that is known to be valid but has not been parsed, since many records are loaded as they are. */
    public record Text(byte[] utf8) {}

    private JsonValues() {}

    public static Text check(byte[] utf8) {
        try (JsonParser parser = JSON.getFactory().createParser(utf8)) {
            if (parser.nextToken() == null) {
                throw new BadRecordException("it is empty, which is no JSON");
            }
            if (parser.skipChildren().nextToken() != null) {
                throw new BadRecordException("it holds more than one JSON value");
            }
            requireWholePairs(utf8);
            return new Text(utf8);
        } catch (IOException e) {
            throw invalid(e);
        }
    }

    /**
     * Rejects an escape for half of a surrogate pair. JSON's grammar and the parser allow it, but it is not valid
     * Unicode.
     */
    private static void requireWholePairs(byte[] json) {
        for (int at = 0; at < json.length; at++) {
            if (json[at] == '\\') {
                char escaped = escapedAt(json, at);
                if (Character.isSurrogatePair(escaped, escapedAt(json, at + ESCAPE_BYTES))) {
                    at += ESCAPE_BYTES;
                } else if (Character.isSurrogate(escaped)) {
                    throw new BadRecordException(
                            "it has half of a surrogate pair near byte " + at + ", which is no Unicode");
                }
                at++;
            }
        }
    }

    /** Returns the character of the hexadecimal escape at this index, or 0 if none begins there. */
    private static char escapedAt(byte[] json, int at) {
        return at + ESCAPE_BYTES <= json.length && json[at] == '\\' && json[at + 1] == 'u'
                ? (char) HexFormat.fromHexDigits(new String(json, at + 2, ESCAPE_BYTES - 2, US_ASCII))
                : 0;
    }

    /** Returns the content as maps, lists and scalars. If an object has a key twice, the last value wins. */
    public static @Nullable Object parsed(@Nullable Object content) {
        try {
            return content instanceof Text text ? JSON.readValue(text.utf8, Object.class) : content;
        } catch (IOException | NumberFormatException e) {
            throw invalid(e);
        }
    }

    public static byte[] print(@Nullable Object content) {
        try {
            return content instanceof Text text ? text.utf8 : JSON.writeValueAsBytes(content);
        } catch (JsonProcessingException e) {
            throw new BadRecordException("it cannot be written as JSON: " + e.getOriginalMessage());
        }
    }

    /** Decodes the bytes, or returns empty if they are not valid UTF-8. */
    public static Optional<String> utf8(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        return text.indexOf('\uFFFD') < 0 || Arrays.equals(text.getBytes(UTF_8), bytes)
                ? Optional.of(text)
                : Optional.empty();
    }

    /** Describes a parse error without the parser's message, which would quote the record. */
    private static BadRecordException invalid(Exception failure) {
        return new BadRecordException(
                failure instanceof JsonProcessingException json && json.getLocation() != null
                        ? "it is not valid JSON in UTF-8, near byte "
                                + json.getLocation().getByteOffset()
                        : "its JSON nests deeper than " + MAX_DEPTH
                                + " levels, or has a name or a number that is too long");
    }
}
