package io.nificdc.connectors.mongodb.stream;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.mongodb.client.ChangeStreamIterable;
import com.mongodb.client.MongoChangeStreamCursor;
import com.mongodb.client.MongoClient;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.changestream.FullDocument;
import io.nificdc.api.model.TableId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;

/**
 * Builds the request for a change stream. The server filters and trims the events, so that other collections and
 * excluded fields never leave it.
 *
 * @param tables the collections to watch, each with its excluded fields
 */
record ChangeStreamOptions(Map<TableId, List<String>> tables) {
    /** The prefix of every event field that may hold the document. */
    static final String DOCUMENT = "fullDocument";

    /**
     * How long the server waits for new events. This adds to the latency, because only a reply without events shows
     * that the last transaction is complete.
     */
    static final int AWAIT_MILLIS = 100;

    private static final int BATCH_EVENTS = 4096;

    private static final String NOTHING = "$$REMOVE";

    /**
     * Leaves the document to a lookup if its key is long. An event may be only 16 KB larger than the largest document,
     * and holds its key five times. $changeStreamSplitLargeEvent would not help, because each fragment repeats the
     * token.
     */
    private static final Document DOCUMENT_IF_IT_FITS =
            Document.parse("{$cond: [{$gt: [{$bsonSize: '$documentKey'}, 1024]}, '$$REMOVE', '$fullDocument']}");

    ChangeStreamIterable<Document> on(MongoClient client) {
        Set<String> databases = tables.keySet().stream().map(TableId::schema).collect(toSet());
        return (databases.size() == 1
                        ? client.getDatabase(databases.iterator().next()).watch(pipeline())
                        : client.watch(pipeline()))
                .fullDocument(FullDocument.WHEN_AVAILABLE)
                .showExpandedEvents(true)
                .batchSize(BATCH_EVENTS)
                .maxAwaitTime(AWAIT_MILLIS, TimeUnit.MILLISECONDS);
    }

    static MongoChangeStreamCursor<RawBsonDocument> rawCursor(ChangeStreamIterable<?> stream) {
        return (MongoChangeStreamCursor<RawBsonDocument>)
                stream.withDocumentClass(RawBsonDocument.class).cursor();
    }

    private List<Bson> pipeline() {
        return Stream.concat(Stream.of(Aggregates.match(filter())), trimming().stream())
                .toList();
    }

    /**
     * Also matches on "to", because a rename over a watched collection is an event of the renamed collection, and
     * names the watched one only there.
     */
    private Bson filter() {
        List<Bson> wanted = new ArrayList<>(List.of(Filters.eq("operationType", "invalidate")));
        tables.keySet().stream()
                .collect(groupingBy(TableId::schema, mapping(TableId::name, toList())))
                .forEach((database, names) -> Stream.of("ns", "to")
                        .forEach(field -> wanted.add(
                                Filters.and(Filters.eq(field + ".db", database), Filters.in(field + ".coll", names)))));
        return Filters.or(wanted);
    }

    /**
     * Removes the excluded fields. A stage cannot unset paths for only some collections, so the documents of each set
     * of exclusions are first moved to a field of their own.
     */
    private List<Bson> trimming() {
        Document kept = new Document(DOCUMENT, DOCUMENT_IF_IT_FITS);
        Stream.of("operationType", "clusterTime", "wallTime", "ns", "to", "documentKey")
                .forEach(field -> kept.put(field, 1));
        List<TableId> filtered = new ArrayList<>();
        List<String> unset = new ArrayList<>();
        tables.keySet().stream()
                .collect(groupingBy(table -> requireNonNull(tables.get(table))))
                .forEach((paths, sharing) -> {
                    if (!paths.isEmpty()) {
                        String field = DOCUMENT + filtered.size();
                        kept.put(field, ifAmong(sharing, DOCUMENT_IF_IT_FITS, NOTHING));
                        paths.forEach(path -> unset.add(field + "." + path));
                        filtered.addAll(sharing);
                    }
                });
        if (filtered.isEmpty()) {
            return List.of(Aggregates.project(kept));
        }
        kept.put(DOCUMENT, ifAmong(filtered, NOTHING, DOCUMENT_IF_IT_FITS));
        return List.of(Aggregates.project(kept), Aggregates.unset(unset));
    }

    private static Document ifAmong(List<TableId> tables, Object then, Object otherwise) {
        List<List<String>> names = tables.stream()
                .map(table -> List.of(table.schema(), table.name()))
                .toList();
        Document isAmong = new Document("$in", List.of(List.of("$ns.db", "$ns.coll"), new Document("$literal", names)));
        return new Document("$cond", List.of(isAmong, then, otherwise));
    }
}
