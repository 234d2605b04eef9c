package io.nificdc.connectors.mongodb.snapshot;

import com.mongodb.client.model.Aggregates;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.mongodb.server.MongoServer;
import io.nificdc.connectors.mongodb.server.MongoServer.Read;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.bson.Document;
import org.bson.conversions.Bson;

/**
 * Lists the field paths in a collection's first and last documents. The server computes the list, so no value leaves
 * it.
 */
final class FieldSample {
    private static final int DOCUMENTS_AT_EACH_END = 1000;
    private static final int DEPTH = 8;
    private static final int ELEMENTS_PER_ARRAY = 20;

    /**
     * Documents that use values as field names have any number of paths, so only this many of the shortest are kept.
     */
    private static final int MAX_PATHS = 10_000;

    /** These stages replace each path and its value with the path alone and the paths one level below it. */
    private static final List<Bson> EXPAND_ONE_LEVEL = List.of(
            Document.parse("{$set: {value: {$cond: [{$isArray: '$value'}, {$slice: ['$value', %s]}, '$value']}}}"
                    .formatted(ELEMENTS_PER_ARRAY)),
            Document.parse("{$unwind: {path: '$value', preserveNullAndEmptyArrays: true}}"),
            Document.parse("""
                    {$project: {path: 1, field: {$concatArrays: [[{k: null}],
                        {$cond: [{$eq: [{$type: '$value'}, 'object']}, {$objectToArray: '$value'}, []]}]}}}"""),
            Document.parse("{$unwind: '$field'}"),
            Document.parse(
                    "{$project: {path: {$ifNull: [{$concat: ['$path', '.', '$field.k']}, '$path']}, value: '$field.v'}}"));

    private FieldSample() {}

    static List<String> of(MongoServer server, TableId collection) {
        return Stream.of(1, -1)
                .flatMap(direction -> server
                        .call(
                                Read.COLLECTION_SCAN,
                                mongo -> mongo.getDatabase(collection.schema())
                                        .getCollection(collection.name())
                                        .aggregate(pipeline(direction))
                                        .into(new ArrayList<>()))
                        .stream())
                .map(found -> found.getString("_id").substring(1))
                .distinct()
                .toList();
    }

    /** Builds the aggregation for one end of the collection. Each path in its result begins with a dot. */
    private static List<Bson> pipeline(int direction) {
        List<Bson> stages = new ArrayList<>(List.of(
                Aggregates.sort(new Document("_id", direction)),
                Aggregates.limit(DOCUMENTS_AT_EACH_END),
                Document.parse("{$project: {_id: 0, path: {$literal: ''}, value: '$$ROOT'}}")));
        Collections.nCopies(DEPTH, EXPAND_ONE_LEVEL).forEach(stages::addAll);
        stages.addAll(List.of(
                Document.parse("{$match: {path: {$ne: ''}}}"),
                Document.parse("{$group: {_id: '$path'}}"),
                Document.parse("{$set: {length: {$strLenBytes: '$_id'}}}"),
                Document.parse("{$sort: {length: 1, _id: 1}}"),
                Aggregates.limit(MAX_PATHS)));
        return stages;
    }
}
