package io.nificdc.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nificdc.api.model.TableId;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/**
 * Serves pipes and Snowpipe's REST API. A file is loaded when a report is requested, and only the next report shows
 * that. This class is thread-safe.
 */
final class PipeService {
    private static final Pattern PATH =
            Pattern.compile("/v1/data/pipes/([^/]+)/(insertFiles|insertReport|loadHistoryScan)");
    private static final String FORMAT = "FILE_FORMAT = (TYPE = JSON COMPRESSION = GZIP BINARY_FORMAT = BASE64";
    private static final String NO_NULL_TEXT = "NULL_IF = ()";
    private static final String OPTIONS = ") MATCH_BY_COLUMN_NAME = CASE_SENSITIVE ON_ERROR = SKIP_FILE";

    /** A pipe remembers the name of each file, and never loads that name again. */
    private record Pipe(
            Table table,
            Path folder,
            boolean keepsNullText,
            Set<String> known,
            Deque<String> queued,
            List<Map<String, Object>> events) {}

    private final Database database;
    private final Map<TableId, Pipe> pipes = new ConcurrentHashMap<>();

    PipeService(Database database) {
        this.database = database;
    }

    void create(SqlTokens sql, boolean replaces) {
        TableId name = database.resolve(sql.dottedName());
        sql.expect("AS COPY INTO");
        Table table = database.table(sql.dottedName());
        sql.expect("FROM");
        Path folder = database.stages.locate(sql);
        sql.expect(FORMAT);
        boolean keepsNullText = sql.accept(NO_NULL_TEXT);
        sql.expect(OPTIONS);
        sql.expectEnd();
        if (replaces) {
            pipes.remove(name);
        }
        pipes.putIfAbsent(
                name, new Pipe(table, folder, keepsNullText, new HashSet<>(), new ArrayDeque<>(), new ArrayList<>()));
    }

    String definition(List<String> name) {
        Pipe pipe = Optional.ofNullable(pipes.get(database.resolve(name)))
                .orElseThrow(() -> SnowflakeError.missing("Pipe", name.getLast()));
        return FORMAT + (pipe.keepsNullText ? " " + NO_NULL_TEXT : "") + OPTIONS;
    }

    Exchange.Reply handle(Exchange request, TokenCheck tokenCheck) throws IOException, SQLException {
        if (!tokenCheck.accepts(request.token()) && !request.token().equals(database.settings.managedToken)) {
            return Exchange.Reply.error(401, "390144");
        }
        Matcher path = PATH.matcher(request.path());
        Pipe pipe = path.matches()
                ? pipes.get(database.resolve(
                        new SqlTokens(URLDecoder.decode(path.group(1), UTF_8), List.of()).dottedName()))
                : null;
        if (pipe == null || !database.settings.defaultRole.equals(Settings.ROLE)) {
            return Exchange.Reply.error(404, "390404");
        }
        synchronized (pipe) {
            if (path.group(2).equals("insertFiles")) {
                request.json()
                        .path("files")
                        .valueStream()
                        .map(file -> file.path("path").asText())
                        .filter(pipe.known::add)
                        .forEach(pipe.queued::add);
                return Exchange.Reply.ok(Map.of("responseCode", "SUCCESS"));
            }
            String mark = Exchange.field(request.uri().getRawQuery(), "beginMark");
            List<Map<String, Object>> files = new ArrayList<>(
                    pipe.events.subList(mark.isEmpty() ? 0 : Integer.parseInt(mark), pipe.events.size()));
            pipe.queued.forEach(file -> files.add(Map.of("path", file, "status", "LOAD_IN_PROGRESS")));
            Exchange.Reply reply = Exchange.Reply.ok(Map.of(
                    "completeResult", true, "nextBeginMark", Integer.toString(pipe.events.size()), "files", files));
            while (!pipe.queued.isEmpty() && !database.settings.pipesPaused) {
                pipe.events.add(load(pipe, pipe.queued.remove()));
            }
            return reply;
        }
    }

    private Map<String, Object> load(Pipe pipe, String file) throws SQLException {
        try (InputStream in = new GZIPInputStream(Files.newInputStream(pipe.folder.resolve(file)))) {
            JsonRows rows = JsonRows.of(pipe.table, new String(in.readAllBytes(), UTF_8), database.settings);
            if (!rows.errors().isEmpty()) {
                throw new IOException(rows.errors().getFirst());
            }
            if (!pipe.keepsNullText) {
                rows.rows().forEach(row -> Collections.replaceAll(row, "\\N", null));
            }
            database.insert(pipe.table, rows.fields(), rows.rows());
            return Map.of(
                    "path",
                    file,
                    "status",
                    "LOADED",
                    "rowsInserted",
                    rows.rows().size());
        } catch (IOException e) {
            return Map.of(
                    "path",
                    file,
                    "status",
                    "LOAD_FAILED",
                    "rowsInserted",
                    0,
                    "firstError",
                    String.valueOf(e.getMessage()));
        }
    }
}
