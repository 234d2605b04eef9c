package io.nificdc.connectors.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The requests of the schema registry's documented API that a reader needs, behind a login. */
final class RegistryStandIn implements AutoCloseable {
    static final String PASSWORD = "planted-registry-password";

    volatile boolean down;

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final List<Version> versions = new CopyOnWriteArrayList<>();

    /** The prefix is empty in the default context, and otherwise like :.b: */
    private record Version(String prefix, String subject, int id, Map<String, Object> answer) {}

    RegistryStandIn() throws IOException {
        server.createContext("/", http -> {
            try (http) {
                Object found = find(http.getRequestURI());
                boolean admitted = ("Basic " + Base64.getEncoder().encodeToString(("cdc:" + PASSWORD).getBytes(UTF_8)))
                        .equals(http.getRequestHeaders().getFirst("Authorization"));
                int status = down ? 503 : !admitted ? 401 : found == null ? 404 : 200;
                byte[] body = new ObjectMapper()
                        .writeValueAsBytes(
                                status == 200
                                        ? found
                                        : Map.of("error_code", status == 404 ? 40403 : status, "message", "No"));
                http.sendResponseHeaders(status, body.length);
                http.getResponseBody().write(body);
            }
        });
        server.start();
    }

    Map<String, String> parameters() {
        return Map.of(
                "Schema Registry URL",
                "http://127.0.0.1:" + server.getAddress().getPort() + "/",
                "Schema Registry Username",
                "cdc",
                "Schema Registry Password",
                PASSWORD);
    }

    /** An id is looked for under the subject, first in the default context and then in the others, and else in the default context alone. */
    private Object find(URI request) {
        String[] path = request.getRawPath().split("/");
        String query = Objects.toString(request.getQuery(), "");
        String subject = StringUtils.substringBetween(query + "&", "subject=", "&");
        Stream<Version> found = path[1].equals("subjects")
                ? versions.stream()
                        .filter(version -> (version.prefix + version.subject).equals(URLDecoder.decode(path[2], UTF_8)))
                : versions.stream()
                        .filter(version -> version.id == Integer.parseInt(path[3]))
                        .filter(version -> version.subject.equals(subject) || version.prefix.isEmpty())
                        .sorted(Comparator.comparing((Version version) -> !version.subject.equals(subject))
                                .thenComparing(Version::prefix));
        Version version = found.findFirst().orElse(null);
        if (version != null && path[path.length - 1].equals("subjects")) {
            return List.of(version.prefix + version.subject);
        }
        return version == null
                        || "PROTOBUF".equals(version.answer.get("schemaType")) != query.contains("format=serialized")
                ? null
                : version.answer;
    }

    /** Returns the id, which is counted in each context. Each reference is the name of a subject too. As in the API, Avro has no schemaType. */
    int register(String qualifiedSubject, String type, String schema, String... references) {
        Map<String, Object> answer = new HashMap<>(Map.of(
                "schema",
                schema,
                "references",
                Stream.of(references)
                        .map(name -> Map.of("name", name, "subject", name, "version", 1))
                        .toList()));
        if (!type.equals("AVRO")) {
            answer.put("schemaType", type);
        }
        String prefix = qualifiedSubject.substring(0, qualifiedSubject.lastIndexOf(':') + 1);
        int id = (int) versions.stream()
                        .filter(version -> version.prefix.equals(prefix))
                        .count()
                + 1;
        versions.add(new Version(prefix, qualifiedSubject.substring(prefix.length()), id, answer));
        return id;
    }

    static byte[] frame(int id, byte[] body) {
        return ByteBuffer.allocate(5 + body.length)
                .put((byte) 0)
                .putInt(id)
                .put(body)
                .array();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
