package io.nificdc.standin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.nificdc.api.model.TableId;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.interfaces.RSAPublicKey;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Imitates a Snowflake account on loopback. It serves the real driver and SDK, and runs their SQL on DuckDB. It knows
 * only what the connector and its tests send, and refuses the rest.
 */
public final class StandIn implements AutoCloseable {
    /** A request as tests see it: its path or, for SQL, the statement and its session's query tag. */
    public record Sent(String text, String queryTag) {}

    public enum Fault {
        THROTTLED,
        FAILS,
        /** A REST request is answered as a bad one. */
        REFUSED,
        /** The request takes effect, but the client is told that it failed. */
        OUTCOME_UNKNOWN
    }

    @FunctionalInterface
    public interface Interference {
        /** Runs before each request. Returns the fault to inject, or null to serve the request normally. */
        @Nullable
        Fault before(Sent request) throws Exception;
    }

    static {
        // Without TCP_NODELAY, each reply waits 40 ms for an acknowledgement.
        System.setProperty("sun.net.httpserver.nodelay", "true");
    }

    /** All stand-ins share one key pair, because generating an RSA key is slow. */
    private static final KeyPair KEYS = newKeys();

    public final Settings settings = new Settings();
    private final List<Interference> interferences = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("stand-in").daemon().factory());

    private final TokenCheck tokenCheck;
    private final Database database;
    private final SqlService sql;
    private final ClassicStreamingService classic;
    private final RestStreamingService rest;
    private volatile HttpServer server = bind(0);

    public StandIn(Path folder) throws IOException, SQLException {
        this(folder, Latency.NONE);
    }

    /** Starts the server. The folder holds its stages, and its tables are in memory. */
    public StandIn(Path folder, Latency latency) throws IOException, SQLException {
        settings.latency = latency;
        tokenCheck = new TokenCheck((RSAPublicKey) KEYS.getPublic());
        database = new Database(settings, folder.toAbsolutePath());
        sql = new SqlService(database, tokenCheck);
        classic = new ClassicStreamingService(database, tokenCheck);
        rest = new RestStreamingService(database, tokenCheck, host());
        server.start();
    }

    private static KeyPair newKeys() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(2048);
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private HttpServer bind(int port) throws IOException {
        HttpServer bound = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        bound.createContext("/", this::serve);
        bound.setExecutor(threads);
        return bound;
    }

    /**
     * Refuses connections until the result is closed. The server then returns with its tables, but without sessions or
     * open channels.
     */
    public AutoCloseable goDown() {
        int port = server.getAddress().getPort();
        server.stop(0);
        return () -> {
            sql.close();
            invalidateChannels();
            server = bind(port);
            server.start();
        };
    }

    public String url() {
        return "http://" + host();
    }

    /** Returns the user's private key, as PKCS #8 in Base64. */
    public static String privateKey() {
        return Base64.getEncoder().encodeToString(KEYS.getPrivate().getEncoded());
    }

    private String host() {
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    /** Returns the parameters that connect a flow to this stand-in. Merges cost nothing here, so they need not pause. */
    public Map<String, String> parameters() {
        return Map.of(
                "Snowflake URL Override",
                url(),
                "Snowflake Account Identifier",
                Settings.ACCOUNT,
                "Snowflake Username",
                Settings.USER,
                "Snowflake Private Key",
                privateKey(),
                "Snowflake Role",
                Settings.ROLE.toLowerCase(Locale.ROOT),
                "Snowflake Warehouse",
                Settings.WAREHOUSE,
                "Destination Database",
                Settings.DATABASE,
                "Minimum Merge Interval",
                "0 sec");
    }

    public void interfere(Interference interference) {
        interferences.add(interference);
    }

    /** Expires all session tokens and scoped tokens, so that clients must renew them. */
    public void expireTokens() {
        sql.expireTokens();
        rest.expireTokens();
    }

    /** Returns each schema, with the roles other than its owner that may use it. */
    public Map<String, Set<String>> schemas() {
        return Map.copyOf(database.schemaUsers);
    }

    /** Returns how many channels the REST service has. */
    public int restChannels() {
        return rest.channels.count();
    }

    public void invalidateChannels() {
        List.of(classic.channels, rest.channels).forEach(channels -> channels.forEach(Channel::invalidate));
    }

    /** Fences each channel, as if another writer had opened it. */
    public void fenceChannels() {
        List.of(classic.channels, rest.channels).forEach(channels -> channels.forEach(Channel::open));
    }

    /** Lists the files in named stages by their paths, and the files in table stages with the prefix %. */
    public List<String> stagedFiles() {
        return database.stages.fileNames();
    }

    /** Returns how often the warehouse has resumed. It suspends after a minute without work. */
    public int wakeUps() {
        return database.warehouse.wakeUps();
    }

    /**
     * What the account has been used for since the start.
     *
     * @param billed how long the warehouse has been up
     * @param loadedRows the rows that were committed by any ingestion method but the classic one
     */
    public record Usage(long logins, long statements, Duration billed, long loadedRows) {}

    public Usage usage() {
        return new Usage(
                sql.logins.sum(), sql.statements.sum(), database.warehouse.billed(), database.loadedRows.sum());
    }

    /**
     * Returns an identity for each table. Like the table's grants and streams, the identity lasts until the table is
     * dropped or replaced.
     */
    public Map<TableId, String> tables() {
        return database.tables.values().stream().collect(toMap(table -> table.id, table -> table.inDuckDb));
    }

    private void serve(HttpExchange http) throws IOException {
        try (http) {
            Exchange.Reply reply;
            try {
                reply = routeWithFaults(Exchange.read(http));
            } catch (Exception e) {
                reply = new Exchange.Reply(400, "The stand-in has failed: " + ExceptionUtils.getStackTrace(e));
            }
            byte[] body = reply.body().getBytes(UTF_8);
            http.getResponseHeaders().set("Content-Type", "application/json; charset=utf-8");
            http.sendResponseHeaders(reply.status(), body.length);
            http.getResponseBody().write(body);
        }
    }

    private Exchange.Reply routeWithFaults(Exchange request) throws Exception {
        boolean isSql = request.path().equals(SqlService.QUERY);
        Sent sent = new Sent(isSql ? request.json().path("sqlText").asText() : request.path(), sql.queryTag(request));
        for (Interference interference : interferences) {
            Fault fault = interference.before(sent);
            if (fault == Fault.OUTCOME_UNKNOWN) {
                route(request);
            }
            if (fault != null) {
                return switch (fault) {
                    case THROTTLED -> Exchange.Reply.error(429, "THROTTLED");
                    case REFUSED -> Exchange.Reply.error(400, "INVALID_REQUEST");
                    case FAILS, OUTCOME_UNKNOWN ->
                        isSql
                                ? SqlService.failure(SnowflakeError.internal("an incident"))
                                : Exchange.Reply.error(503, "UNAVAILABLE");
                };
            }
        }
        return route(request);
    }

    private Exchange.Reply route(Exchange request) throws IOException, SQLException, GeneralSecurityException {
        if (request.path().matches("/v\\d/.*")) {
            boolean opensChannel =
                    request.method().equals("PUT") || request.path().endsWith("/channels/open/");
            settings.latency.await(opensChannel ? Latency.Step.CHANNEL_OPEN : Latency.Step.APPEND_OR_STATUS);
        }
        return switch (request.path().split("/")[1]) {
            case "v1" ->
                request.path().startsWith("/v1/data/")
                        ? database.pipes.handle(request, tokenCheck)
                        : classic.handle(request);
            case "v2", "oauth" -> rest.handle(request);
            case "telemetry" -> Exchange.Reply.ok(Map.of("success", true));
            default -> sql.handle(request);
        };
    }

    @Override
    public void close() throws SQLException {
        server.stop(0);
        threads.shutdownNow();
        sql.close();
        database.close();
    }
}
