package io.nificdc.connectors.snowflake.load;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.nificdc.api.support.Backoff;
import io.nificdc.api.support.Polling;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Uses a pipe through Snowpipe's REST API. A pipe loads a file of one name only once, however often it is asked to.
 */
final class Pipe {
    /** Insert reports cover ten minutes. The load history goes further back, but may be requested only rarely. */
    private static final Duration HISTORY_INTERVAL = Duration.ofMinutes(8);

    private static final Backoff POLLS = new Backoff(Duration.ofMillis(50), Duration.ofSeconds(10));
    private static final Duration CLOCK_SLACK = Duration.ofMinutes(5);

    record Outcome(boolean loaded, long rows, String error) {}

    private final StreamingApi api;
    private final String path;
    private String mark = "";
    private Instant nextHistoryAt = Instant.MIN;

    /** @param name the pipe's full name, as SQL */
    Pipe(StreamingApi api, String name) {
        this.api = api;
        this.path = "/v1/data/pipes/" + StreamingApi.encode(name) + "/";
    }

    /**
     * Has the pipe load a file, and returns nothing if Snowpipe has not reported a final status in time.
     *
     * @param stagedAt when an earlier process staged the file, or null for a new file
     */
    Optional<Outcome> load(String file, @Nullable Instant stagedAt, Duration patience) throws SQLException {
        Instant now = Instant.now();
        Instant since = requireNonNullElse(stagedAt, now).minus(CLOCK_SLACK);
        nextHistoryAt = stagedAt == null ? now.plus(HISTORY_INTERVAL) : now;

        try {
            api.sendToAccount(
                    path + "insertFiles?requestId=" + UUID.randomUUID(),
                    StreamingApi.JSON.valueToTree(Map.of("files", List.of(Map.of("path", file)))));
        } catch (StreamingApi.Refusal e) {
            throw new SQLTransientException(
                    e.getMessage() + ". " + defaultRoleAdvice("<the user>", "<the connector's role>"), e);
        }
        Duration left = Duration.between(Instant.now(), now.plus(patience));
        return Polling.until(left, POLLS, () -> findOutcome(file, since), Optional::isPresent);
    }

    private Optional<Outcome> findOutcome(String file, Instant since) throws SQLException {
        return recentLoads(since)
                .path("files")
                .valueStream()
                .filter(entry -> entry.path("path").asText().equals(file)
                        && !entry.path("status").asText().equals("LOAD_IN_PROGRESS"))
                .map(entry -> new Outcome(
                        entry.path("status").asText().equals("LOADED"),
                        entry.path("rowsInserted").asLong(),
                        entry.path("firstError")
                                .asText(entry.path("systemError").asText(""))))
                .findAny();
    }

    private JsonNode recentLoads(Instant since) throws SQLException {
        if (Instant.now().isAfter(nextHistoryAt)) {
            nextHistoryAt = Instant.now().plus(HISTORY_INTERVAL);
            return api.sendToAccount(
                    path + "loadHistoryScan?startTimeInclusive="
                            + StreamingApi.encode(
                                    since.truncatedTo(ChronoUnit.SECONDS).toString()),
                    null);
        }
        JsonNode report = api.sendToAccount(
                path + "insertReport" + (mark.isEmpty() ? "" : "?beginMark=" + StreamingApi.encode(mark)), null);
        mark = report.path("nextBeginMark").asText(mark);
        return report;
    }

    static String defaultRoleAdvice(String user, String role) {
        return "Snowpipe acts with the user's default role. Run: ALTER USER " + user + " SET DEFAULT_ROLE = " + role;
    }
}
