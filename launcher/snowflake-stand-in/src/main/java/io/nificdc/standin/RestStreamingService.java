package io.nificdc.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.nificdc.api.model.TableId;
import java.io.IOException;
import java.net.URLDecoder;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves the high-performance REST API of Snowpipe Streaming, with default pipes. */
final class RestStreamingService {
    private static final int MAX_REQUEST_BYTES = 4_000_000;
    private static final String PIPE_SUFFIX = "-STREAMING";
    private static final Pattern PIPE = Pattern.compile(
            "/v2/streaming/(data/)?databases/([^/]+)/schemas/([^/]+)/pipes/([^/:]+)(?::bulk-channel-status|/channels/([^/]+)(/rows)?)");

    final Channels channels;
    private final Database database;
    private final TokenCheck tokenCheck;
    private final String host;
    private final Set<String> scopedTokens = ConcurrentHashMap.newKeySet();

    RestStreamingService(Database database, TokenCheck tokenCheck, String host) {
        this.channels = new Channels(database);
        this.database = database;
        this.tokenCheck = tokenCheck;
        this.host = host;
    }

    void expireTokens() {
        scopedTokens.clear();
    }

    Exchange.Reply handle(Exchange request) throws IOException {
        boolean managed = request.token().equals(database.settings.managedToken);
        Matcher pipe = PIPE.matcher(request.path());
        if (!managed
                && !(pipe.matches() ? scopedTokens.contains(request.token()) : tokenCheck.accepts(request.token()))) {
            return Exchange.Reply.error(401, "UNAUTHORIZED");
        }
        if (!pipe.matches()) {
            return authorize(request);
        }
        try {
            String pipeName = name(pipe.group(4));
            if (!pipeName.endsWith(PIPE_SUFFIX) || database.settings.refusesRestChannels) {
                throw SnowflakeError.missing("Pipe", pipeName);
            }
            List<String> table = List.of(
                    name(pipe.group(2)),
                    name(pipe.group(3)),
                    pipeName.substring(0, pipeName.length() - PIPE_SUFFIX.length()));
            if (pipe.group(5) == null) {
                return statuses(database.table(table).id, request.json());
            }
            if (pipe.group(1) != null
                    && pipe.group(6) != null
                    && request.method().equals("POST")) {
                return append(
                        channels.find(database.table(table).id, pipe.group(5))
                                .orElseThrow(() -> SnowflakeError.missing("Channel", pipe.group(5))),
                        request);
            }
            if (request.method().equals("DELETE")) {
                channels.drop(database.table(table), pipe.group(5));
                return Exchange.Reply.ok(Map.of());
            }
            if (!request.method().equals("PUT")) {
                return Exchange.Reply.error(405, "METHOD_NOT_ALLOWED");
            }
            Channel.Status opened = channels.get(table, pipe.group(5)).open();
            return Exchange.Reply.ok(Map.of(
                    "next_continuation_token",
                    opened.writer() + "_0",
                    "channel_status",
                    describe(opened, "rows_error_count")));
        } catch (SnowflakeError error) {
            return Exchange.Reply.error(404, "ERR_PIPE_DOES_NOT_EXIST_OR_NOT_AUTHORIZED");
        }
    }

    private Exchange.Reply authorize(Exchange request) {
        if (request.path().equals("/v2/streaming/hostname")) {
            return plainOrJson("hostname", host);
        }
        String form = new String(request.body(), UTF_8);
        if (!request.path().equals("/oauth/token")
                || !Exchange.field(form, "scope").equals(host)
                || !Exchange.field(form, "grant_type").equals("urn:ietf:params:oauth:grant-type:jwt-bearer")) {
            return Exchange.Reply.error(400, "INVALID_REQUEST");
        }
        String token = UUID.randomUUID().toString();
        scopedTokens.add(token);
        return plainOrJson("token", token);
    }

    private Exchange.Reply plainOrJson(String name, String value) {
        return database.settings.answersAsDocumented
                ? Exchange.Reply.ok(Map.of(name, value))
                : new Exchange.Reply(200, value);
    }

    private Exchange.Reply append(Channel channel, Exchange request) {
        if (request.sentBytes() > MAX_REQUEST_BYTES) {
            return Exchange.Reply.error(413, "REQUEST_TOO_LARGE");
        }
        String lines = new String(request.body(), UTF_8);
        String[] continuation =
                Exchange.field(request.uri().getRawQuery(), "continuationToken").split("_");
        if (!lines.endsWith("\n")
                || continuation.length != 2
                || !"application/x-ndjson".equals(request.headers().getFirst("Content-Type"))) {
            return Exchange.Reply.error(400, "INVALID_REQUEST");
        }
        long requests = Long.parseLong(continuation[1]);
        return channel.accept(
                        Long.parseLong(continuation[0]),
                        requests,
                        Exchange.field(request.uri().getRawQuery(), "endOffsetToken"),
                        () -> insert(channel.table, lines))
                ? Exchange.Reply.ok(Map.of("next_continuation_token", continuation[0] + "_" + (requests + 1)))
                : Exchange.Reply.error(400, "STALE_CONTINUATION_TOKEN_SEQUENCER");
    }

    private List<String> insert(Table table, String lines) throws SQLException {
        JsonRows rows = JsonRows.of(table, lines, database.settings);
        database.insert(table, rows.fields(), rows.rows());
        return rows.errors();
    }

    private Exchange.Reply statuses(TableId table, JsonNode request) {
        Map<String, Object> statuses = new HashMap<>();
        for (JsonNode name : request.path("channel_names")) {
            channels.find(table, name.asText())
                    .ifPresent(channel -> statuses.put(
                            name.asText(),
                            channel.poll()
                                    .map(status -> describe(
                                            status,
                                            database.settings.answersAsDocumented ? "rows_errors" : "rows_error_count"))
                                    .orElse(Map.of("channel_status_code", "ERR_CHANNEL_MUST_BE_REOPENED"))));
        }
        return Exchange.Reply.ok(Map.of("channel_statuses", statuses));
    }

    private Map<String, Object> describe(Channel.Status status, String errorCount) {
        return Map.of(
                "channel_status_code",
                database.settings.answersAsDocumented ? "ACTIVE" : "SUCCESS",
                "last_committed_offset_token",
                Exchange.JSON.getNodeFactory().pojoNode(status.committedToken()),
                errorCount,
                status.rejected(),
                "last_error_message",
                status.lastError());
    }

    private static String name(String segment) {
        return SqlTokens.name(URLDecoder.decode(segment.replace("+", "%2B"), UTF_8));
    }
}
