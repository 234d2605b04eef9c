package io.nificdc.connectors.snowflake.load;

import com.fasterxml.jackson.databind.JsonNode;
import io.nificdc.api.destination.Batch;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.support.FastGzip;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channel;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.commons.io.output.UnsynchronizedByteArrayOutputStream;

/** Snowpipe Streaming's high-performance architecture, through its REST API and each table's default pipe. */
final class RestChannels implements Channels {
    private static final int MAX_SENT_BYTES = 4_000_000;
    /** This limit applies before compression, which can add a little. */
    private static final int MAX_REQUEST_BYTES = 3_990_000;

    private static final Set<String> HEALTHY = Set.of("SUCCESS", "ACTIVE");

    private final String database;
    private final StreamingApi api;

    RestChannels(SnowflakeLogin login) {
        this.database = login.database();
        this.api = new StreamingApi(login);
    }

    @Override
    public boolean takes(TableSchema schema, RowSize largest) {
        return areDistinct(schema.names()) && largest.jsonBytes() <= MAX_REQUEST_BYTES;
    }

    /** A default pipe matches names in any letter case, so a NULL in "city" could take the value of "CITY". */
    static boolean areDistinct(Collection<String> columns) {
        return columns.stream()
                        .map(name -> name.toUpperCase(Locale.ROOT))
                        .distinct()
                        .count()
                == columns.size();
    }

    @Override
    public Channel open(TableId table, String name) throws SQLException {
        String pipe = "databases/" + segment(database) + "/schemas/" + segment(table.schema()) + "/pipes/"
                + segment(table.name() + "-STREAMING");
        try {
            return new Open(
                    pipe,
                    name,
                    api.send(
                            "PUT",
                            "/v2/streaming/" + pipe + "/channels/" + name,
                            StreamingApi.JSON.createObjectNode()));
        } catch (StreamingApi.Refusal e) {
            throw new ChannelRefusedException(table, String.valueOf(e.getMessage()));
        }
    }

    private static String segment(String name) {
        return StreamingApi.encode(Quotes.name(name));
    }

    /**
     * Snowflake's reference and its client name this count differently. Without the count, rows could be lost
     * unnoticed.
     */
    private static long rejectedRows(JsonNode status) throws SQLException {
        JsonNode count = status.has("rows_error_count") ? status.path("rows_error_count") : status.path("rows_errors");
        if (!count.isIntegralNumber()) {
            throw new SQLTransientException("a channel's status does not count its rejected rows");
        }
        return count.asLong();
    }

    /** A refusal may last for one table. As a denial it is counted, so that the table cannot hold back the others. */
    private static SQLException denial(StreamingApi.Refusal refusal) {
        return new SQLException(refusal.getMessage(), ChannelRefusedException.STATE_OF_DENIAL, refusal);
    }

    private final class Open implements Channel {
        private final String pipe;
        private final String name;
        private final long rejectedBefore;
        private String continuation;

        Open(String pipe, String name, JsonNode opened) throws SQLException {
            this.pipe = pipe;
            this.name = name;
            this.rejectedBefore = rejectedRows(opened.path("channel_status"));
            this.continuation = opened.path("next_continuation_token").asText();
        }

        @Override
        public void send(Batch batch, String token) throws SQLException, IOException {
            // This kind of stream grows without copying its bytes.
            UnsynchronizedByteArrayOutputStream lines =
                    UnsynchronizedByteArrayOutputStream.builder().get();
            try (JsonLines rows = new JsonLines(batch, /* variants= */ false)) {
                for (ByteArrayOutputStream line = rows.next(); line != null; line = rows.next()) {
                    if (lines.size() + line.size() > MAX_REQUEST_BYTES) {
                        post(lines, PART_OF + token);
                    }
                    line.writeTo(lines);
                }
                post(lines, token);
            } catch (StreamingApi.Refusal e) {
                throw denial(e);
            }
        }

        @Override
        public void sendRecords(Batch batch, String token) throws SQLException, IOException {
            UnsynchronizedByteArrayOutputStream lines =
                    UnsynchronizedByteArrayOutputStream.builder().get();
            try (JsonLines rows = new JsonLines(batch, /* variants= */ true)) {
                rows.writeTo(lines);
            }
            post(lines, token);
        }

        private void post(UnsynchronizedByteArrayOutputStream lines, String token) throws IOException, SQLException {
            ByteArrayOutputStream body = new ByteArrayOutputStream();
            try (OutputStream gzip = new FastGzip(body)) {
                lines.writeTo(gzip);
            }
            lines.reset();
            if (body.size() > MAX_SENT_BYTES) {
                throw ValueText.rejected(
                        "it has more than 4 MB after compression, which needs another Ingestion Method");
            }
            String path = "/v2/streaming/data/" + pipe + "/channels/" + name + "/rows?continuationToken="
                    + StreamingApi.encode(continuation) + "&startOffsetToken=" + StreamingApi.encode(token)
                    + "&endOffsetToken=" + StreamingApi.encode(token)
                    + "&requestId=" + UUID.randomUUID();
            continuation = api.send(
                            "POST",
                            path,
                            body.toByteArray(),
                            "Content-Type",
                            "application/x-ndjson",
                            "Content-Encoding",
                            "gzip")
                    .path("next_continuation_token")
                    .asText();
        }

        @Override
        public Progress progress() throws SQLException {
            JsonNode status = api.send(
                            "POST",
                            "/v2/streaming/" + pipe + ":bulk-channel-status",
                            StreamingApi.JSON.valueToTree(Map.of("channel_names", List.of(name))))
                    .path("channel_statuses")
                    .path(name);
            String code = status.path("channel_status_code").asText("gone");
            if (!HEALTHY.contains(code)) {
                throw new SQLTransientException("a channel must be opened again: " + code);
            }
            return new Progress(
                    status.path("last_committed_offset_token").asText(null),
                    rejectedRows(status),
                    status.path("last_error_message").asText());
        }

        @Override
        public Optional<String> committedToken() throws SQLException {
            Progress progress;
            try {
                progress = progress();
            } catch (StreamingApi.Refusal e) {
                throw denial(e);
            }
            if (progress.rejected() > rejectedBefore) {
                throw ValueText.rejected((progress.rejected() - rejectedBefore)
                        + " of them were rejected, the last with: " + ValueText.withoutValues(progress.lastError()));
            }
            return Optional.ofNullable(progress.token());
        }

        /** A pipe takes only 2,000 channels, and keeps an unused one for 30 days. */
        @Override
        public void release() throws SQLException {
            api.deleteOnce("/v2/streaming/" + pipe + "/channels/" + name);
        }
    }

    @Override
    public void close() {
        api.close();
    }
}
