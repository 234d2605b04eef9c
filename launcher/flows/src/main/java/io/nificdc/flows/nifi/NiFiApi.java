package io.nificdc.flows.nifi;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.nificdc.servers.process.Waiting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A client for the REST API of a NiFi on loopback. */
public final class NiFiApi {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final URI base;
    private final HttpClient http;

    /** Creates a client for a NiFi without a login. */
    public NiFiApi(int port) {
        this("http", port, HttpClient.newBuilder());
    }

    /** Creates a client that logs in with the owner's certificate. */
    public NiFiApi(int port, NiFiLogin login) throws IOException {
        this("https", port, HttpClient.newBuilder().sslContext(login.tlsOf(NiFiLogin.OWNER)));
    }

    private NiFiApi(String scheme, int port, HttpClient.Builder client) {
        this.base = URI.create(scheme + "://127.0.0.1:" + port + "/nifi-api/");
        this.http = client.version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .build();
    }

    String canvasUrl(String groupId) {
        return base.resolve("/nifi/#/process-groups/" + groupId).toString();
    }

    public JsonNode get(String path) {
        return send("GET", path, null);
    }

    public JsonNode send(String method, String path, @Nullable Object body) {
        HttpRequest request = HttpRequest.newBuilder(base.resolve(path))
                .timeout(TIMEOUT)
                .header("Content-Type", "application/json")
                .method(
                        method,
                        body == null
                                ? HttpRequest.BodyPublishers.noBody()
                                : HttpRequest.BodyPublishers.ofString(
                                        JSON.valueToTree(body).toString()))
                .build();
        try {
            HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString(UTF_8));
            if (response.statusCode() >= 300) {
                throw new IOException("NiFi answered " + method + " " + path + " with " + response.statusCode() + ": "
                        + response.body());
            }
            return JSON.readTree(response.body());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    /** Posts one of NiFi's asynchronous requests, and returns it once it is complete. */
    public JsonNode complete(String path, Object body) {
        return complete(path, body, path);
    }

    /** Does the same for a request whose status NiFi serves under another path than the one that it is posted to. */
    public JsonNode complete(String path, Object body, String keptUnder) {
        String request = keptUnder + "/"
                + send("POST", path, body).at("/request/requestId").asText();
        Waiting.until(path, TIMEOUT, () -> get(request).at("/request/complete").asBoolean());
        JsonNode done = send("DELETE", request, null).required("request");
        if (done.hasNonNull("failureReason")) {
            throw new IllegalStateException(done.required("failureReason").asText());
        }
        return done;
    }

    static JsonNode read(Path file) throws IOException {
        return JSON.readTree(file.toFile());
    }
}
