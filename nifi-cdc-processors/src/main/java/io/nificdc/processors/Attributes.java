package io.nificdc.processors;

import io.nificdc.api.model.Generation;
import io.nificdc.api.model.TableId;
import io.nificdc.engine.snapshot.ChunkRequest;
import java.util.Map;
import org.apache.nifi.flowfile.FlowFile;

/** The names of the connector's FlowFile attributes, and the conversion of a chunk request to and from them. */
final class Attributes {
    static final String SCHEMA = "source.schema.name";
    static final String TABLE = "source.table.name";
    static final String BATCH_ID = "cdc.batch.id";
    static final String ADDED_AT = "cdc.table.added.at";
    static final String GENERATION = "cdc.table.generation";
    static final String CHUNK = "chunk.index";
    static final String RECORD_COUNT = "record.count";
    static final String MIME_TYPE = "mime.type";

    private Attributes() {}

    static Map<String, String> of(ChunkRequest request) {
        Generation generation = request.generation();
        return Map.of(
                SCHEMA, generation.table().schema(),
                TABLE, generation.table().name(),
                ADDED_AT, Long.toString(generation.addedAt()),
                GENERATION, Integer.toString(generation.number()),
                CHUNK, Integer.toString(request.index()));
    }

    /**
     * Reads a chunk request from a FlowFile.
     *
     * @throws IllegalArgumentException if an attribute is missing or malformed
     */
    static ChunkRequest chunkRequest(FlowFile flowFile) {
        TableId table = new TableId(required(flowFile, SCHEMA), required(flowFile, TABLE));
        Generation generation = new Generation(
                table, Long.parseLong(required(flowFile, ADDED_AT)), Integer.parseInt(required(flowFile, GENERATION)));
        return new ChunkRequest(generation, Integer.parseInt(required(flowFile, CHUNK)));
    }

    static String required(FlowFile flowFile, String name) {
        String value = flowFile.getAttribute(name);
        if (value == null) {
            throw new IllegalArgumentException("it lacks the attribute " + name);
        }
        return value;
    }
}
