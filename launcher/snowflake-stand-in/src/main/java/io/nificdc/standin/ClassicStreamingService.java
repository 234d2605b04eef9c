package io.nificdc.standin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Quotes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** Serves classic Snowpipe Streaming, the protocol of the ingest SDK. The SDK's files go to a local stage. */
final class ClassicStreamingService {
    private static final int NO_TABLE = 4;
    private static final int UNSUPPORTED_TABLE = 6;
    private static final int ANOTHER_WRITER = 20;
    /** The SDK requires a path of this depth. */
    private static final String VOLUME = "volume/table/data/streaming_ingest";

    final Channels channels;
    private final Database database;
    private final TokenCheck tokenCheck;
    private final IngestBlobs blobs;

    ClassicStreamingService(Database database, TokenCheck tokenCheck) {
        this.channels = new Channels(database);
        this.database = database;
        this.tokenCheck = tokenCheck;
        this.blobs = new IngestBlobs(database);
    }

    /** Requests are handled one at a time, because all channels of a chunk are accepted or refused together. */
    synchronized Exchange.Reply handle(Exchange request) throws IOException, GeneralSecurityException {
        JsonNode body = request.json();
        if (!tokenCheck.accepts(request.token())
                || !SqlTokens.name(body.path("role").asText(Settings.ROLE)).equals(Settings.ROLE)) {
            return Exchange.Reply.error(401, "390144");
        }
        ObjectNode reply =
                Exchange.JSON.createObjectNode().put("status_code", 0).put("message", "Success");
        switch (request.path()) {
            case "/v1/streaming/client/configure/" ->
                reply.put("prefix", UUID.randomUUID().toString().replace("-", ""))
                        .put("deployment_id", 1)
                        .putObject("stage_location")
                        .put("locationType", "LOCAL_FS")
                        .put("location", database.stage.toString());
            case "/v1/streaming/tableinformation/refresh/" ->
                reply.putObject("iceberg_location")
                        .put("locationType", "LOCAL_FS")
                        .put("location", database.stage.toString())
                        .put("path", VOLUME + "/snow_" + UUID.randomUUID() + "_")
                        .putObject("creds")
                        .put("TOKEN", "none");
            case "/v1/streaming/channels/open/" -> open(body, reply);
            case "/v1/streaming/channels/status/" ->
                body.path("channels")
                        .forEach(asked -> status(
                                asked, reply.withArrayProperty("channels").addObject()));
            case "/v1/streaming/channels/write/blobs/" -> {
                for (JsonNode blob : body.path("blobs")) {
                    register(blob, reply.withArrayProperty("blobs").addObject());
                }
            }
            default -> {
                return Exchange.Reply.error(404, "NOT_FOUND");
            }
        }
        return Exchange.Reply.ok(reply);
    }

    private void open(JsonNode request, ObjectNode reply) {
        Channel channel;
        try {
            channel = channels.get(
                    Stream.of("database", "schema", "table")
                            .map(part -> SqlTokens.name(request.path(part).asText()))
                            .toList(),
                    request.path("channel").asText());
        } catch (SnowflakeError error) {
            reply.put("status_code", NO_TABLE).put("message", "The supplied table does not exist or is not authorized");
            return;
        }
        if (channel.table.icebergVersion != (request.path("is_iceberg").asBoolean() ? 2 : 0)
                || database.settings.transientDatabase
                || channel.table.fields.stream().anyMatch(field -> !field.collation.isEmpty())) {
            reply.put("status_code", UNSUPPORTED_TABLE)
                    .put("message", "Snowpipe Streaming is not supported on the type of table resolved");
            return;
        }
        Channel.Status opened = channel.open();
        reply.put("database", Settings.DATABASE)
                .put("schema", channel.table.id.schema())
                .put("table", channel.table.id.name())
                .put("channel", request.path("channel").asText().toUpperCase(Locale.ROOT))
                .put("client_sequencer", opened.writer())
                .put("row_sequencer", 0)
                .put("offset_token", opened.committedToken())
                .put("encryption_key", blobs.key())
                .put("encryption_key_id", 1)
                .put("iceberg_serialization_policy", "COMPATIBLE");
        ArrayNode columns = reply.putArray("table_columns");
        channel.table.fields.forEach(
                field -> describe(field, columns.addObject().put("ordinal", columns.size())));
    }

    private static void describe(Table.Field field, ObjectNode column) {
        DataType type = field.type;
        String logical = switch (type.family()) {
            case NUMBER -> "FIXED";
            case FLOAT -> "REAL";
            case VARCHAR -> "TEXT";
            default -> type.family().name();
        };
        String physical = switch (type.family()) {
            case NUMBER, TIMESTAMP_NTZ, TIMESTAMP_TZ, TIMESTAMP_LTZ -> "SB16";
            case TIME -> "SB8";
            case DATE -> "SB4";
            case BOOLEAN -> "SB1";
            case FLOAT -> "DOUBLE";
            case VARCHAR, BINARY, VARIANT -> "LOB";
        };
        column.put("name", Quotes.name(field.name))
                .put("type", type.toString())
                .put("logical_type", logical)
                .put("physical_type", physical)
                .put("nullable", !field.required);
        if (!type.iceberg().isEmpty()) {
            column.put("source_iceberg_data_type", '"' + type.iceberg() + '"');
        }
        if (physical.equals("LOB")) {
            column.put("length", type.size()).put("byte_length", type.size());
        } else if (type.family() == DataType.Family.NUMBER) {
            column.put("precision", type.size()).put("scale", type.scale());
        } else {
            column.put("scale", type.size());
        }
    }

    private void register(JsonNode blob, ObjectNode reply) throws IOException, GeneralSecurityException {
        for (JsonNode chunk : blob.path("chunks")) {
            ObjectNode answered = reply.withArrayProperty("chunks")
                    .addObject()
                    .setAll(chunk.<ObjectNode>deepCopy().retain("database", "schema", "table"));
            boolean accepted = take(blob.path("path").asText(), chunk);
            for (JsonNode sent : chunk.path("channels")) {
                answered.withArrayProperty("channels")
                        .addObject()
                        .put("status_code", accepted ? 0 : ANOTHER_WRITER)
                        .put("channel", sent.path("channel_name").asText())
                        .set("client_sequencer", sent.path("client_sequencer"));
            }
        }
        Files.deleteIfExists(database.stage.resolve(blob.path("path").asText()));
    }

    /**
     * A chunk holds the rows of all its channels. A chunk with several channels is therefore committed at once, before
     * any of them can be fenced.
     */
    private boolean take(String path, JsonNode chunk) throws IOException, GeneralSecurityException {
        Map<Channel, JsonNode> senders = new LinkedHashMap<>();
        for (JsonNode sent : chunk.path("channels")) {
            find(chunk, sent)
                    .filter(channel -> chunk.path("channels").size() == 1 || channel.commit(Instant.MAX))
                    .filter(channel -> channel.expects(
                            sent.path("client_sequencer").asLong(),
                            sent.path("row_sequencer").asLong() - 1))
                    .ifPresent(channel -> senders.put(channel, sent));
        }
        if (senders.size() < chunk.path("channels").size()) {
            return false;
        }
        Table table = senders.keySet().iterator().next().table;
        Path file = blobs.unpack(path, chunk, table.icebergVersion == 0);
        AtomicBoolean stored = new AtomicBoolean();
        senders.forEach((channel, sent) -> channel.accept(
                sent.path("client_sequencer").asLong(),
                sent.path("row_sequencer").asLong() - 1,
                sent.path("end_offset_token").asText(),
                () -> {
                    blobs.storeOnce(stored, table, file);
                    return List.of();
                }));
        if (senders.size() > 1) {
            senders.keySet().forEach(channel -> channel.commit(Instant.MAX));
        }
        return true;
    }

    private void status(JsonNode asked, ObjectNode reply) {
        find(asked, asked)
                .flatMap(Channel::poll)
                .filter(status ->
                        status.writer() == asked.path("client_sequencer").asLong())
                .ifPresentOrElse(
                        status -> reply.put("status_code", 0)
                                .put("persisted_offset_token", status.committedToken())
                                .put("persisted_client_sequencer", status.writer())
                                .put("persisted_row_sequencer", status.requests()),
                        () -> reply.put("status_code", ANOTHER_WRITER));
    }

    private Optional<Channel> find(JsonNode table, JsonNode channel) {
        return channels.find(
                new TableId(table.path("schema").asText(), table.path("table").asText()),
                channel.path("channel_name").asText());
    }
}
