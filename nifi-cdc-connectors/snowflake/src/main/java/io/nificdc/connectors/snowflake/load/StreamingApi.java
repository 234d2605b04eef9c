package io.nificdc.connectors.snowflake.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import io.nificdc.connectors.snowflake.login.HttpProxy;
import io.nificdc.connectors.snowflake.login.KeyPairCredential;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Sends requests to the account's ingest host, with a token that is renewed before it expires. Thread-safe. */
final class StreamingApi implements AutoCloseable {
    static final ObjectMapper JSON = new ObjectMapper();

    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final Duration DELETE_TIMEOUT = Duration.ofSeconds(5);

    /** A token lasts an hour, and is renewed after half of that. */
    private static final Duration TOKEN_USE = Duration.ofMinutes(30);

    /** By default, Java leaves a password out of its request for a tunnel. */
    private static final String PROXY_ADVICE =
            "the proxy asks for a login. Set Snowflake Proxy URL, Snowflake Proxy Username and Snowflake Proxy Password, and add this line to NiFi's bootstrap.conf:"
                    + " java.arg.proxyLogin=-Djdk.http.auth.tunneling.disabledSchemes=";

    private static final int LONGEST_MESSAGE = 300;
    private static final RetryPolicy<HttpResponse<String>> WHILE_BUSY = RetryPolicy.<HttpResponse<String>>builder()
            .handle(IOException.class)
            .handleResultIf(reply -> reply != null && isBusy(reply.statusCode()))
            .withBackoff(Duration.ofMillis(200), Duration.ofSeconds(5))
            .withMaxRetries(6)
            .build();

    /** An error response that repeating the request would not change. */
    static final class Refusal extends SQLTransientException {
        private static final long serialVersionUID = 1L;

        Refusal(String message) {
            super(message);
        }
    }

    private final SnowflakeLogin login;
    private final HttpClient http;
    private String ingestHost = "";
    private String scopedToken = "";
    private Instant renewAt = Instant.MIN;

    StreamingApi(SnowflakeLogin login) {
        this.login = login;
        HttpClient.Builder client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT);
        login.proxy().map(HttpProxy::selector).ifPresent(client::proxy);
        this.http = client.build();
    }

    JsonNode send(String method, String path, JsonNode body) throws SQLException {
        return send(method, path, body.toString().getBytes(UTF_8), "Content-Type", "application/json");
    }

    JsonNode send(String method, String path, byte[] body, String... headers) throws SQLException {
        try {
            return JSON.readTree(exchange(
                    authorized(path).headers(headers).method(method, HttpRequest.BodyPublishers.ofByteArray(body))));
        } catch (IOException e) {
            throw new SQLTransientException("Snowpipe Streaming cannot be used: " + e.getMessage(), e);
        }
    }

    /** Sends a DELETE for something that may be gone already. It is only tidying, so nothing is repeated or awaited for long. */
    void deleteOnce(String path) throws SQLException {
        try {
            http.send(
                    authorized(path).timeout(DELETE_TIMEOUT).DELETE().build(), HttpResponse.BodyHandlers.discarding());
        } catch (IOException e) {
            throw new SQLTransientException("Snowpipe Streaming cannot be used: " + e.getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLTransientException("interrupted", e);
        }
    }

    /** Sends a request to the account's own address, where Snowpipe's API is. A request without a body is a GET. */
    JsonNode sendToAccount(String path, @Nullable JsonNode body) throws SQLException {
        try {
            HttpRequest.Builder request =
                    request(login.account().url().resolve(path), ownToken()).header("Accept", "application/json");
            return JSON.readTree(exchange(
                    body == null
                            ? request
                            : request.header("Content-Type", "application/json")
                                    .POST(HttpRequest.BodyPublishers.ofString(body.toString()))));
        } catch (IOException e) {
            throw new SQLTransientException("Snowpipe cannot be used: " + e.getMessage(), e);
        }
    }

    static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    /**
     * A key pair's token must be exchanged for a scoped one, while the ingest host accepts a managed token as it is.
     */
    private synchronized HttpRequest.Builder authorized(String path) throws IOException, SQLException {
        URI account = login.account().url();
        boolean exchanged = login.credential() instanceof KeyPairCredential;
        if (Instant.now().isAfter(renewAt)) {
            ingestHost = field(exchange(request(account.resolve("/v2/streaming/hostname"), ownToken())), "hostname")
                    .replace('_', '-')
                    .toLowerCase(Locale.ROOT);
            if (exchanged) {
                String form = "grant_type=" + URLEncoder.encode("urn:ietf:params:oauth:grant-type:jwt-bearer", UTF_8)
                        + "&scope=" + URLEncoder.encode(ingestHost, UTF_8);
                scopedToken = field(
                        exchange(request(account.resolve("/oauth/token"), ownToken())
                                .header("Content-Type", "application/x-www-form-urlencoded")
                                .POST(HttpRequest.BodyPublishers.ofString(form))),
                        "token");
            }
            renewAt = Instant.now().plus(TOKEN_USE);
        }
        return request(URI.create(login.account().urlOf(ingestHost) + path), exchanged ? scopedToken : ownToken());
    }

    private String ownToken() throws IOException {
        return login.credential().bearerToken(login.account(), login.role());
    }

    /** Java sends the proxy's header to the proxy alone, and never through the tunnel to Snowflake. */
    private HttpRequest.Builder request(URI url, String token) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(url).timeout(TIMEOUT).header("Authorization", "Bearer " + token);
        login.proxy()
                .flatMap(HttpProxy::authorization)
                .ifPresent(value -> request.header("Proxy-Authorization", value));
        return request;
    }

    /**
     * Snowflake's reference shows these replies as JSON, but its own client reads them as plain text, so both are
     * accepted.
     */
    private static String field(String reply, String name) throws IOException {
        return reply.strip().startsWith("{") ? JSON.readTree(reply).path(name).asText() : reply.strip();
    }

    private String exchange(HttpRequest.Builder builder) throws SQLException {
        HttpRequest request = builder.build();
        HttpResponse<String> reply;
        try {
            reply = Failsafe.with(WHILE_BUSY).get(() -> http.send(request, HttpResponse.BodyHandlers.ofString(UTF_8)));
        } catch (FailsafeException e) {
            throw new SQLTransientConnectionException(
                    request.uri().getHost() + " cannot be reached: " + e.getCause(), e);
        }
        if (reply.statusCode() == HttpURLConnection.HTTP_OK) {
            return reply.body();
        }
        if (reply.statusCode() == HttpURLConnection.HTTP_PROXY_AUTH) {
            throw new SQLTransientConnectionException(PROXY_ADVICE);
        }
        if (reply.statusCode() == HttpURLConnection.HTTP_UNAUTHORIZED) {
            forgetToken();
        }
        String message = "Snowpipe Streaming answered " + reply.statusCode() + ": "
                + StringUtils.abbreviate(reply.body(), LONGEST_MESSAGE);
        throw isBusy(reply.statusCode())
                        || reply.statusCode() == HttpURLConnection.HTTP_UNAUTHORIZED
                        || needsReopening(reply)
                ? new SQLTransientException(message)
                : new Refusal(message);
    }

    /** A channel answers so after it was fenced, or after an append that it had taken was sent again. */
    private static boolean needsReopening(HttpResponse<String> reply) {
        return reply.statusCode() == HttpURLConnection.HTTP_CONFLICT
                || reply.body().contains("STALE_CONTINUATION_TOKEN");
    }

    private synchronized void forgetToken() {
        renewAt = Instant.MIN;
    }

    private static boolean isBusy(int status) {
        return status == 408 || status == 429 || status >= 500;
    }

    @Override
    public void close() {
        http.shutdownNow();
    }
}
