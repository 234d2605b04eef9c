package io.nificdc.api.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.nificdc.api.support.SurrogateEscapes;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Validates, parses and prints the JSON in records. Numbers keep all their digits. */
public final class JsonValues {
    public static final int MAX_DEPTH = 500;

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

    private static void requireWholePairs(byte[] json) {
        int at = SurrogateEscapes.findHalf(json, 0, json.length);
        if (at >= 0) {
            throw new BadRecordException("it has half of a surrogate pair near byte " + at + ", which is no Unicode");
        }
    }
}
