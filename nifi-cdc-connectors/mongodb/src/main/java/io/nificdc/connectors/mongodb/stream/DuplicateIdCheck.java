package io.nificdc.connectors.mongodb.stream;

import static java.util.stream.Collectors.toSet;

import com.mongodb.ReadConcern;
import com.mongodb.client.model.Projections;
import io.nificdc.api.health.Advice;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.mongodb.bson.DocumentRows;
import io.nificdc.connectors.mongodb.bson.IdFilter;
import io.nificdc.connectors.mongodb.bson.RawDocument;
import io.nificdc.connectors.mongodb.server.MongoServer;
import io.nificdc.connectors.mongodb.server.MongoServer.Read;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.bson.conversions.Bson;

/**
 * Finds inserts whose _id also exists on another shard, since each shard enforces uniqueness only for itself. An event
 * does not always show that its collection is sharded, so every insert in a sharded cluster is checked, with one query
 * per collection and batch of events.
 */
final class DuplicateIdCheck {
    static final String PROBLEM =
            "documents on two shards have the same _id, and would become one row. Delete one or give it another _id, and backfill the collection "
                    + Advice.HOW_TO_BACKFILL;

    private static final Bson ID_ONLY = Projections.include("_id");

    private final MongoServer server;
    private final DocumentRows rows = new DocumentRows();
    private final Map<TableId, Set<String>> duplicates = new HashMap<>();

    DuplicateIdCheck(MongoServer server) {
        this.server = server;
    }

    /**
     * Returns whether an insert's _id is on two shards now. A clash that has since been resolved is harmless, because
     * the delete that ended it looks up the other document.
     */
    boolean clashes(ChangeEvent event, Collection<ChangeEvent> restOfBatch) {
        if (!event.mayRepeatId()) {
            return false;
        }
        Set<String> ids = duplicates.computeIfAbsent(
                event.table,
                table -> find(Stream.concat(Stream.of(event), restOfBatch.stream())
                        .filter(next -> next.mayRepeatId() && next.table.equals(table))
                        .toList()));
        return !ids.isEmpty() && ids.contains(rows.id(event.key()));
    }

    /** Confirms duplicates with a snapshot read, because a plain query may see a migrating document on both shards. */
    private Set<String> find(List<ChangeEvent> inserts) {
        Set<String> suspects = repeated(inserts, ReadConcern.MAJORITY);
        return suspects.isEmpty()
                ? suspects
                : repeated(
                        inserts.stream()
                                .filter(insert -> suspects.contains(rows.id(insert.key())))
                                .toList(),
                        ReadConcern.SNAPSHOT);
    }

    private Set<String> repeated(List<ChangeEvent> inserts, ReadConcern concern) {
        ChangeEvent last = inserts.getLast();
        Set<String> seen = new HashSet<>();
        return server.readAfter(
                Read.QUICK,
                last.offset,
                last.table,
                concern,
                query -> query
                        .filter(IdFilter.anyOf(
                                inserts.stream().map(ChangeEvent::key).toList()))
                        .projection(ID_ONLY)
                        .batchSize(inserts.size() + 1)
                        .map(document -> rows.id(RawDocument.of(document)))
                        .into(new ArrayList<>())
                        .stream()
                        .filter(id -> !seen.add(id))
                        .collect(toSet()));
    }

    /** Clears the results. The caller must do so before each batch of events. */
    void clear() {
        duplicates.clear();
    }
}
