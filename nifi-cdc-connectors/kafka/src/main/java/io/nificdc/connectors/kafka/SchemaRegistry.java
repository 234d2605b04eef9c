package io.nificdc.connectors.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.topic.BadRecordException;
import io.nificdc.connectors.tls.Loopback;
import io.nificdc.connectors.tls.Pem;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A client for the HTTP API of a Confluent-compatible schema registry. It is thread-safe. */
public final class SchemaRegistry implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern URL =
            Pattern.compile("(?i)(?:(https?)://)?([a-z\\d.-]+|\\[[\\p{XDigit}:]+])(?::\\d{1,5})?(?:/[\\w./~-]*)?");
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Pattern CONTEXT = Pattern.compile("^:\\.[^:]*:");
    private static final int NO_SUCH_SUBJECT = 40401;
    private static final int NO_SUCH_SCHEMA = 40403;

    /** A schema, with the schemas that it refers to by name. */
    record Entry(String text, Map<String, Supplier<Entry>> references) {}

    /**
     * Identifies a schema. Each context of a registry has its own ids, and the subject tells the registry which
     * context is meant.
     */
    record Id(String subject, int number) {}

    private final String url;
    private final String authorization;
    private final String caFile;
    private @Nullable HttpClient http;

    /**
     * Creates a client without connecting. A setting that is not given is blank.
     *
     * @throws IllegalArgumentException with a message for the user, if the settings are invalid or unsafe
     */
    public SchemaRegistry(String url, String user, String password, String caFile) {
        this.url = parseUrl(url);
        this.caFile = caFile;
        authorization = user.isBlank()
                ? ""
                : "Basic " + Base64.getEncoder().encodeToString((user.strip() + ":" + password).getBytes(UTF_8));
        URI address = URI.create(this.url);
        if (address.getScheme().equals("http") && !caFile.isEmpty()) {
            throw new IllegalArgumentException(
                    "Schema Registry CA File is set, so Schema Registry URL must begin with https://");
        }
        if (address.getScheme().equals("http") && !authorization.isEmpty() && !Loopback.is(address.getHost())) {
            throw new IllegalArgumentException(
                    "http would show Schema Registry Password to the network. Begin Schema Registry URL with https://, or use a proxy on 127.0.0.1");
        }
    }

    private static String parseUrl(String typed) {
        Matcher parts = URL.matcher(typed);
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "it must be one URL, such as https://registry:8081, with no login in it");
        }
        String scheme = requireNonNullElse(parts.group(1), Loopback.is(parts.group(2)) ? "http" : "https");
        return scheme.toLowerCase(Locale.ROOT) + "://" + StringUtils.stripEnd(typed.substring(parts.start(2)), "/");
    }

    /**
     * Fetches a schema.
     *
     * @param type AVRO or PROTOBUF. A Protobuf schema is returned as a descriptor in Base64
     */
    Entry schema(Id id, String type) {
        String path = "/schemas/ids/" + id.number();
        String subject = "subject=" + encode(id.subject());
        // Subjects may be named after record types rather than topics, and not every registry then searches its other
        // subjects.
        JsonNode found = find(path + "?" + subject + format("&", type), Set.of(NO_SUCH_SUBJECT, NO_SUCH_SCHEMA))
                .orElseGet(() -> get(path + format("?", type)));
        return entry(found, found.path("references").isEmpty() ? "" : contextOf(path + "/subjects?" + subject), type);
    }

    private static String format(String separator, String type) {
        return type.equals("PROTOBUF") ? separator + "format=serialized" : "";
    }

    private static String encode(String subject) {
        return URLEncoder.encode(subject, UTF_8).replace("+", "%20");
    }

    /** Returns a schema's context, which is empty for the default context and in a registry without contexts. */
    private String contextOf(String subjectsPath) {
        return find(subjectsPath, Set.of(HttpURLConnection.HTTP_NOT_FOUND, NO_SUCH_SUBJECT, NO_SUCH_SCHEMA))
                .map(subjects -> contextIn(subjects.path(0).asText()))
                .orElse("");
    }

    private static String contextIn(String subject) {
        Matcher context = CONTEXT.matcher(subject);
        return context.find() ? context.group() : "";
    }

    /** Parses a schema. A reference that names no context belongs to the context of the schema that contains it. */
    private Entry entry(JsonNode found, String context, String type) {
        String actual = found.path("schemaType").asText("AVRO");
        if (!actual.equals(type)) {
            throw new BadRecordException("its schema is " + actual + ", and not " + type);
        }
        Map<String, Supplier<Entry>> references = new LinkedHashMap<>();
        for (JsonNode reference : found.path("references")) {
            String named = reference.path("subject").asText();
            String subject = contextIn(named).isEmpty() ? context + named : named;
            String path = "/subjects/" + encode(subject) + "/versions/"
                    + reference.path("version").asInt() + format("?", type);
            references.put(reference.path("name").asText(), () -> entry(get(path), contextIn(subject), type));
        }
        return new Entry(found.path("schema").asText(), references);
    }

    /**
     * Fetches a schema that must exist. The record counts as bad only if the registry itself says that it has no such
     * schema, because a wrong URL must not make records bad.
     */
    private JsonNode get(String path) {
        return find(path, Set.of(NO_SUCH_SCHEMA))
                .orElseThrow(() -> new BadRecordException(
                        "the registry has no schema at " + StringUtils.substringBefore(path, "?")));
    }

    /** Sends a GET request, and returns empty if the registry answers with one of the given error codes. */
    private Optional<JsonNode> find(String path, Set<Integer> notFoundCodes) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + path))
                .timeout(TIMEOUT)
                .header("Accept", "application/vnd.schemaregistry.v1+json, application/json");
        if (!authorization.isEmpty()) {
            request.header("Authorization", authorization);
        }
        try {
            HttpResponse<String> reply = http().send(request.build(), HttpResponse.BodyHandlers.ofString(UTF_8));
            if (reply.statusCode() == HttpURLConnection.HTTP_OK) {
                return Optional.of(JSON.readTree(reply.body()));
            }
            if (reply.statusCode() == HttpURLConnection.HTTP_NOT_FOUND
                    && notFoundCodes.contains(
                            JSON.readTree(reply.body()).path("error_code").asInt())) {
                return Optional.empty();
            }
            throw new IOException("it answered " + reply.statusCode() + " for " + path);
        } catch (SSLException e) {
            throw new UnavailableException(
                    "the schema registry " + url + " cannot be used: " + e
                            + ". Name the CA of its certificate in Schema Registry CA File, and use a host name that the certificate has."
                            + " For a registry without TLS, begin Schema Registry URL with http://",
                    e);
        } catch (IOException e) {
            throw new UnavailableException(
                    "the schema registry " + url + " cannot be used: " + e
                            + ". Check Schema Registry URL and its login",
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UnavailableException("interrupted while waiting for the schema registry", e);
        }
    }

    private synchronized HttpClient http() {
        if (http == null) {
            http = HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    // A redirect could lead the password to another host, or off TLS.
                    .followRedirects(HttpClient.Redirect.NEVER)
                    .sslContext(tls())
                    .connectTimeout(TIMEOUT)
                    .build();
        }
        return http;
    }

    private SSLContext tls() {
        try {
            if (caFile.isEmpty()) {
                return SSLContext.getDefault();
            }
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, Pem.read(Path.of(caFile)).trust(), null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw new UnavailableException(
                    "Schema Registry CA File must be a PEM file that NiFi's user can read on every node: " + e, e);
        }
    }

    @Override
    public synchronized void close() {
        if (http != null) {
            http.shutdownNow();
        }
    }
}
