package io.nificdc.standin;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** Serves the protocol of snowflake-jdbc. */
final class SqlService {
    static final String QUERY = "/queries/v1/query-request";
    private static final int SESSION_GONE = 390111;
    private static final int SESSION_EXPIRED = 390112;

    final LongAdder logins = new LongAdder();
    final LongAdder statements = new LongAdder();

    private final Database database;
    private final TokenCheck tokenCheck;

    /** The sessions, by master token. A session token is the master token plus the number of expiries so far. */
    private final Map<String, UserSession> sessions = new ConcurrentHashMap<>();

    private final AtomicInteger expiries = new AtomicInteger();

    SqlService(Database database, TokenCheck tokenCheck) {
        this.database = database;
        this.tokenCheck = tokenCheck;
    }

    void expireTokens() {
        expiries.incrementAndGet();
    }

    String queryTag(Exchange request) {
        return Optional.ofNullable(sessions.get(master(request)))
                .map(session -> session.queryTag)
                .orElse("");
    }

    Exchange.Reply handle(Exchange request) throws IOException, SQLException {
        try {
            Object data = switch (request.path()) {
                case "/session/v1/login-request" -> logIn(request);
                case "/session/token-request" ->
                    Map.of("sessionToken", sessionToken(master(request)), "masterToken", master(request));
                case "/session" -> logOut(request);
                case QUERY -> query(request);
                default -> throw SnowflakeError.internal("the stand-in does not know " + request.path());
            };
            return Exchange.Reply.ok(Map.of("success", true, "data", data));
        } catch (SnowflakeError error) {
            return failure(error);
        }
    }

    static Exchange.Reply failure(SnowflakeError error) {
        String code = String.format(Locale.ROOT, "%06d", error.code);
        Map<String, String> data =
                error.code == SESSION_EXPIRED ? Map.of() : Map.of("sqlState", error.state, "errorCode", code);
        return Exchange.Reply.ok(Map.of("success", false, "code", code, "message", error.message(), "data", data));
    }

    private Object logIn(Exchange request) throws IOException, SQLException {
        logins.increment();
        database.settings.latency.await(Latency.Step.LOGIN);
        JsonNode login = request.json().path("data");
        String token = login.path("TOKEN").asText();
        Settings settings = database.settings;
        boolean known = login.path("AUTHENTICATOR").asText().equalsIgnoreCase("SNOWFLAKE_JWT")
                ? tokenCheck.accepts(token) && login.path("LOGIN_NAME").asText().equals(Settings.USER)
                : token.equals(settings.managedToken);
        if (!known || !login.path("ACCOUNT_NAME").asText().equals(Settings.ACCOUNT)) {
            throw new SnowflakeError(390144, "08001", "JWT token is invalid.");
        }
        if (!names(request, "roleName", Settings.ROLE) || !settings.has(Settings.Grant.ROLE_TO_USER)) {
            throw new SnowflakeError(
                    390186, "08001", "The role specified in the connect string is not granted to this user.");
        }
        JsonNode parameters = login.path("SESSION_PARAMETERS");
        if (!parameters.path("JDBC_QUERY_RESULT_FORMAT").asText().equals("JSON")) {
            throw new SnowflakeError(390100, "08001", "Results would be in Arrow, which needs a JVM flag.");
        }
        if (!login.at("/CLIENT_ENVIRONMENT/PLATFORM/0").asText().equals("disabled")
                || parameters.has("DISABLEPLATFORMDETECTION")) {
            throw new SnowflakeError(390100, "08001", "The driver has not taken disablePlatformDetection.");
        }
        String master = UUID.randomUUID().toString();
        boolean hasWarehouse =
                names(request, "warehouse", Settings.WAREHOUSE) && settings.has(Settings.Grant.USAGE_ON_WAREHOUSE);
        sessions.put(
                master,
                new UserSession(
                        database, hasWarehouse, parameters.path("QUERY_TAG").asText()));
        return Map.of(
                "token",
                sessionToken(master),
                "masterToken",
                master,
                "masterValidityInSeconds",
                14_400,
                "serverVersion",
                "10.0.0",
                "sessionId",
                1,
                "parameters",
                List.of(
                        Map.of("name", "AUTOCOMMIT", "value", true),
                        Map.of("name", "CLIENT_TELEMETRY_ENABLED", "value", false)),
                "sessionInfo",
                Map.of(
                        "roleName",
                        Settings.ROLE,
                        "databaseName",
                        Settings.DATABASE,
                        "warehouseName",
                        Settings.WAREHOUSE));
    }

    /** Returns whether the login names this object. A field that is left out means the user's default, and matches. */
    private static boolean names(Exchange request, String field, String object) {
        String given = Exchange.field(request.uri().getRawQuery(), field);
        return given.isEmpty() || SqlTokens.name(given).equals(object);
    }

    private Object logOut(Exchange request) throws SQLException {
        UserSession session = sessions.remove(master(request));
        if (session != null) {
            session.close();
        }
        return Map.of();
    }

    private Object query(Exchange request) throws IOException {
        UserSession session = sessions.get(master(request));
        if (session == null) {
            throw new SnowflakeError(SESSION_GONE, "08001", "Session no longer exists.");
        }
        if (!request.token().equals(sessionToken(master(request)))) {
            throw new SnowflakeError(SESSION_EXPIRED, "08001", "Your session has expired. Please login again.");
        }
        statements.increment();
        JsonNode query = request.json();
        database.settings.refuseIfFailing(query.path("sqlText").asText());
        SqlTokens sql = new SqlTokens(query.path("sqlText").asText(), parameters(query.path("bindings")));
        if (sql.accept("PUT")) {
            return upload(sql);
        }
        if (sql.accept("GET")) {
            return download(sql);
        }
        StatementResult answer = session.run(sql);
        return Map.of(
                "queryId",
                UUID.randomUUID().toString(),
                "queryResultFormat",
                "json",
                "statementTypeId",
                answer.type(),
                "rowtype",
                answer.headings().stream()
                        .map(heading -> Map.of(
                                "name",
                                heading.name(),
                                "type",
                                heading.type(),
                                "precision",
                                38,
                                "scale",
                                0,
                                "nullable",
                                true))
                        .toList(),
                "rowset",
                answer.rows(),
                "total",
                answer.rows().size(),
                "returned",
                answer.rows().size(),
                "parameters",
                List.of());
    }

    private static List<SqlTokens.Token> parameters(JsonNode bindings) {
        return IntStream.rangeClosed(1, bindings.size())
                .mapToObj(number -> bindings.path(Integer.toString(number)))
                .map(bound -> !bound.hasNonNull("value")
                        ? SqlTokens.Token.NULL
                        : new SqlTokens.Token(
                                bound.path("type").asText().equals("FIXED")
                                        ? SqlTokens.Kind.NUMBER
                                        : SqlTokens.Kind.TEXT,
                                bound.path("value").asText()))
                .toList();
    }

    private Object upload(SqlTokens sql) throws IOException {
        Path file = localPath(sql);
        boolean isBatch = sql.accept("@");
        if (isBatch) {
            database.requireBatchStage(sql);
            sql.expect("AUTO_COMPRESS = FALSE OVERWRITE = TRUE");
        }
        Path folder = isBatch ? database.stage : database.stages.put(file, sql);
        sql.expectEnd();
        return Map.of(
                "command",
                "UPLOAD",
                "src_locations",
                List.of(file.toString()),
                "parallel",
                1,
                "autoCompress",
                false,
                "overwrite",
                isBatch,
                "sourceCompression",
                "auto_detect",
                "stageInfo",
                localStage(folder));
    }

    private Object download(SqlTokens sql) {
        Path file = database.stages.locate(sql);
        Path folder = localPath(sql);
        sql.expectEnd();
        return Map.of(
                "command",
                "DOWNLOAD",
                "src_locations",
                Files.exists(file) ? List.of(String.valueOf(file.getFileName())) : List.of(),
                "parallel",
                1,
                "overwrite",
                true,
                "localLocation",
                folder.toString(),
                "stageInfo",
                localStage(requireNonNull(file.getParent())));
    }

    private static Path localPath(SqlTokens sql) {
        return Path.of(sql.take(SqlTokens.Kind.TEXT).replaceFirst("^file://", ""));
    }

    private static Object localStage(Path folder) {
        return Map.of("locationType", "LOCAL_FS", "location", folder.toString(), "creds", Map.of());
    }

    private String sessionToken(String master) {
        return master + "/" + expiries.get();
    }

    private static String master(Exchange request) {
        return StringUtils.substringBefore(request.token(), "/");
    }

    void close() throws SQLException {
        for (UserSession session : sessions.values()) {
            session.close();
        }
        sessions.clear();
    }
}
