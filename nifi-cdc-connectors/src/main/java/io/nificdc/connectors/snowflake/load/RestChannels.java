package io.nificdc.connectors.snowflake.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.databind.JsonNode;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.connectors.sql.Dialect;
import io.nificdc.core.destination.Batch;
import io.nificdc.core.model.Column;
import io.nificdc.core.model.ColumnType;
import io.nificdc.core.model.FastGzip;
import io.nificdc.core.model.RowReader;
import io.nificdc.core.model.TableId;
import io.nificdc.core.model.Values;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.nio.channels.Channel;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.commons.io.output.UnsynchronizedByteArrayOutputStream;

/** Snowpipe Streaming's high-performance architecture, through its REST API and each table's default pipe. */
final class RestChannels implements Channels {
    /** The limit is 4 MB after compression, which can add a little. */
    private static final int MOST_REQUEST_BYTES = 3_990_000;

    private static final Set<String> HEALTHY = Set.of("SUCCESS", "ACTIVE");

    private final String database;
    private final StreamingApi api;

    RestChannels(SnowflakeLogin login) {
        this.database = login.database();
        this.api = new StreamingApi(login);
    }

    @Override
    public boolean takes(RowSize largest) {
        return largest.jsonBytes() <= MOST_REQUEST_BYTES;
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
        return encode(Dialect.quote(name));
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    /** Snowflake's reference and its client name this count differently. Without it, rows could be lost unnoticed. */
    private static long rejectedRows(JsonNode status) throws SQLException {
        JsonNode count = status.has("rows_error_count") ? status.path("rows_error_count") : status.path("rows_errors");
        if (!count.isIntegralNumber()) {
            throw new SQLTransientException("a channel's status does not count its rejected rows");
        }
        return count.asLong();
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
            // This kind grows without copying.
            UnsynchronizedByteArrayOutputStream lines =
                    UnsynchronizedByteArrayOutputStream.builder().get();
            ByteArrayOutputStream line = new ByteArrayOutputStream();
            List<SerializedString> names =
                    batch.schema().names().stream().map(SerializedString::new).toList();
            try (RowReader rows = batch.open();
                    JsonGenerator json = StreamingApi.JSON.createGenerator(line)) {
                json.setRootValueSeparator(null);
                while (rows.nextRow()) {
                    write(rows, batch.schema().columns(), names, json);
                    if (lines.size() + line.size() > MOST_REQUEST_BYTES) {
                        post(lines, "part of " + token);
                    }
                    line.writeTo(lines);
                    line.reset();
                }
            }
            post(lines, token);
        }

        /** Numbers go as text, so that no JSON parser rounds them. */
        private static void write(RowReader row, List<Column> columns, List<SerializedString> names, JsonGenerator json)
                throws IOException, SQLException {
            json.writeStartObject();
            for (int i = 0; i < columns.size(); i++) {
                Column column = columns.get(i);
                Object value = Values.read(row, column.type());
                if (value != null) {
                    json.writeFieldName(names.get(i));
                    switch (value) {
                        case Boolean flag -> json.writeBoolean(flag);
                        case byte[] bytes when column.type().equals(ColumnType.BINARY) -> json.writeBinary(bytes);
                        case byte[] text -> json.writeString(ValueText.decode(column, text));
                        default -> json.writeString(ValueText.of(value));
                    }
                }
            }
            json.writeEndObject();
            json.writeRaw('\n');
            json.flush();
        }

        private void post(UnsynchronizedByteArrayOutputStream lines, String token) throws IOException, SQLException {
            ByteArrayOutputStream body = new ByteArrayOutputStream();
            try (OutputStream gzip = new FastGzip(body)) {
                lines.writeTo(gzip);
            }
            lines.reset();
            String path = "/v2/streaming/data/" + pipe + "/channels/" + name + "/rows?continuationToken="
                    + encode(continuation) + "&startOffsetToken=" + encode(token) + "&endOffsetToken=" + encode(token)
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
        public boolean hasCommitted(String token) throws SQLException {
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
            long rejected = rejectedRows(status) - rejectedBefore;
            if (rejected > 0) {
                throw ValueText.rejected(rejected + " of them were rejected, the last with: "
                        + status.path("last_error_message").asText());
            }
            return token.equals(status.path("last_committed_offset_token").asText());
        }
    }

    @Override
    public void close() {
        api.close();
    }
}
