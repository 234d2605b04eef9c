package io.nificdc.connectors.mongodb.stream;

import static java.util.stream.Collectors.groupingBy;

import com.mongodb.client.MongoCursor;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.mongodb.bson.DocumentRows;
import io.nificdc.connectors.mongodb.bson.IdFilter;
import io.nificdc.connectors.mongodb.bson.RawDocument;
import io.nificdc.connectors.mongodb.server.MongoServer;
import io.nificdc.connectors.mongodb.server.MongoServer.Read;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.bson.RawBsonDocument;

/**
 * Fetches the documents of events that carry none, many in each query. The server's own updateLookup takes one query
 * per event, and cannot be combined with post-images.
 */
final class DocumentLookup {
    private static final int MAX_EVENTS = 2048;
    private static final long MAX_BYTES = 16L * 1024 * 1024;
    private static final long MAX_KEY_BYTES = 1024 * 1024;

    private record Key(TableId table, String id) {}

    private final MongoServer server;
    private final Map<TableId, List<String>> excludedFields;
    private final DocumentRows rows = new DocumentRows();
    private final Map<Key, RawDocument> found = new HashMap<>();

    /** The events that {@link #found} is new enough for. */
    private final Set<ChangeEvent> covered = new HashSet<>();

    private int window = MAX_EVENTS;
    private long bytes;

    DocumentLookup(MongoServer server, Map<TableId, List<String>> excludedFields) {
        this.server = server;
        this.excludedFields = excludedFields;
    }

    /** Returns the document as it is at the event or later, or empty if it has been deleted. */
    Optional<RawDocument> document(
            ChangeEvent event, Collection<ChangeEvent> upcoming, Predicate<ChangeEvent> isWanted) {
        while (!covered.contains(event)) {
            List<ChangeEvent> events = Stream.concat(
                            Stream.of(event),
                            upcoming.stream().filter(next -> next.needsLookup() && isWanted.test(next)))
                    .limit(window)
                    .toList();
            window = fetch(events) ? Math.min(MAX_EVENTS, 2 * window) : Math.max(1, events.size() / 4);
        }
        return Optional.ofNullable(found.get(new Key(event.table, rows.id(event.key()))));
    }

    /** Fetches the documents of these events, and returns false if together they take too much memory. */
    private boolean fetch(List<ChangeEvent> events) {
        clear();
        if (events.size() > 1
                && events.stream().mapToLong(event -> event.key().size()).sum() > MAX_KEY_BYTES) {
            return false;
        }
        long newest = events.getLast().offset;
        for (List<ChangeEvent> ofTable :
                events.stream().collect(groupingBy(event -> event.table)).values()) {
            if (!fetch(ofTable, newest, events.size() == 1 ? Long.MAX_VALUE : MAX_BYTES)) {
                return false;
            }
        }
        covered.addAll(events);
        return true;
    }

    private boolean fetch(List<ChangeEvent> events, long after, long mostBytes) {
        TableId table = events.getFirst().table;
        RawBsonDocument filter =
                IdFilter.anyOf(events.stream().map(ChangeEvent::key).toList());
        return server.readAfter(Read.QUICK, after, table, excludedFields.getOrDefault(table, List.of()), query -> {
            try (MongoCursor<RawBsonDocument> documents =
                    query.filter(filter).batchSize(MAX_EVENTS + 1).cursor()) {
                while (bytes <= mostBytes && documents.hasNext()) {
                    RawDocument document = RawDocument.of(documents.next());
                    bytes += document.size();
                    found.put(new Key(table, rows.id(document)), document);
                }
                return bytes <= mostBytes;
            }
        });
    }

    void clear() {
        found.clear();
        covered.clear();
        bytes = 0;
    }
}
