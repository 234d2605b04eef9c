package io.nificdc.connectors.snowflake.load;

import io.nificdc.api.support.Polling;
import io.nificdc.api.support.Backoff;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A pipe, through Snowpipe's REST API. It loads a file of one name only once, however often it is asked to. */
final class Pipe {
    /** The reports cover ten minutes. The history goes further back, but may be asked for only rarely. */
    private static final Duration BETWEEN_SCANS = Duration.ofMinutes(8);

    private static final Backoff POLLS = new Backoff(Duration.ofMillis(50), Duration.ofSeconds(10));
    private static final Duration CLOCK_SLACK = Duration.ofMinutes(5);

    record Outcome(boolean loaded, long rows, String error) {}

    private final StreamingApi api;
    private final String path;
    private String mark = "";
    private Instant nextScan = Instant.MIN;
    

    /** @param name in full, as SQL */
    Pipe(StreamingApi api, String name) {
        this.api = api;
        this.path = "/v1/data/pipes/" + StreamingApi.encode(name) + "/";
    }

    /**
     * Empty if Snowpipe has said nothing final in time.
     *
     * @param stagedAt when an earlier process left the file, or null for a new one
     */
    Optional<Outcome> load(String file, @Nullable Instant stagedAt, Duration patience) throws SQLException {
        Instant now = Instant.now();
        Instant since = requireNonNullElse(stagedAt, now).minus(CLOCK_SLACK);
        nextScan = stagedAt == null ? now.plus(BETWEEN_SCANS) : now;
        
        api.sendToAccount(
                path + "insertFiles?requestId=" + UUID.randomUUID(),
                StreamingApi.JSON.valueToTree(Map.of("files", List.of(Map.of("path", file)))));
        Duration left = Duration.between(Instant.now(), now.plus(patience));
        return Polling.until(left, POLLS, () -> findOutcome(file, since), Optional::isPresent);
    }

    private Optional<Outcome> findOutcome(String file, Instant since) throws SQLException {
        return news(since)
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

    private JsonNode news(Instant since) throws SQLException {
        if (Instant.now().isAfter(nextScan)) {
            nextScan = Instant.now().plus(BETWEEN_SCANS);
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
}
