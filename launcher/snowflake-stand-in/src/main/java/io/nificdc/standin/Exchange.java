package io.nificdc.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** An HTTP request, with its body decompressed. */
record Exchange(String method, URI uri, Headers headers, int sentBytes, byte[] body) {
    static final ObjectMapper JSON = new ObjectMapper();

    record Reply(int status, String body) {
        static Reply ok(Object json) {
            return new Reply(200, JSON.valueToTree(json).toString());
        }

        static Reply error(int status, String code) {
            return new Reply(status, ok(Map.of("code", code, "message", code)).body);
        }
    }

    static Exchange read(HttpExchange http) throws IOException {
        byte[] sent = http.getRequestBody().readAllBytes();
        boolean packed = "gzip".equals(http.getRequestHeaders().getFirst("Content-Encoding"));
        return new Exchange(
                http.getRequestMethod(),
                http.getRequestURI(),
                http.getRequestHeaders(),
                sent.length,
                packed ? new GZIPInputStream(new ByteArrayInputStream(sent)).readAllBytes() : sent);
    }

    String path() {
        return uri.getRawPath();
    }

    JsonNode json() throws IOException {
        return JSON.readTree(body);
    }

    /** Returns the token from either form of the Authorization header. */
    String token() {
        return Objects.toString(headers.getFirst("Authorization"), "")
                .replaceFirst("^Bearer |^Snowflake Token=", "")
                .replace("\"", "");
    }

    /** Returns a field of a query string or a form, or an empty string if it is missing. */
    static String field(@Nullable String fields, String name) {
        return Arrays.stream(Objects.toString(fields, "").split("&"))
                .filter(field -> field.startsWith(name + "="))
                .map(field -> URLDecoder.decode(field.substring(name.length() + 1), UTF_8))
                .findAny()
                .orElse("");
    }
}
