package io.nificdc.connectors.mongodb.stream;

import static java.util.Objects.requireNonNull;

import com.mongodb.MongoException;
import com.mongodb.ServerCursor;
import com.mongodb.client.ChangeStreamIterable;
import com.mongodb.client.MongoChangeStreamCursor;
import com.mongodb.client.MongoClient;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Position;
import io.nificdc.api.source.DamagedLogException;
import io.nificdc.connectors.mongodb.bson.RawDocument;
import io.nificdc.connectors.mongodb.server.ClusterTimes;
import io.nificdc.connectors.mongodb.server.MongoServer;
import io.nificdc.connectors.mongodb.server.MongoServer.Read;
import io.nificdc.connectors.mongodb.server.WatchPrivileges;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.bson.BsonDocument;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * Reads the events of a change stream after a position, and tells up to which offset they are complete. The driver
 * resumes the stream by token on another member. A new cursor starts by cluster time instead, because a server refuses
 * the token of an event that the filter leaves out.
 */
final class EventCursor implements AutoCloseable {
    static final int TOO_LARGE = 10334;
    private static final int BACKLOG_EVENTS = 1000;

    private final MongoServer server;
    private final ChangeStreamOptions options;
    private final Position from;
    private final boolean sharded;
    private @Nullable MongoChangeStreamCursor<RawBsonDocument> cursor;
    private @Nullable BsonDocument invalidation;
    private @Nullable ServerCursor serverCursor;
    private @Nullable CompletableFuture<EventBatch> prefetched;

    /**
     * The offset at which the current server cursor was resumed. That cursor may not have delivered all events of that
     * cluster time yet.
     */
    private long resumedAt;

    private long newest;

    EventCursor(MongoServer server, ChangeStreamOptions options, Position from) {
        this.server = server;
        this.options = options;
        this.from = from;
        this.sharded = server.topology().isSharded();
        this.newest = from.offset();
    }

    /**
     * One batch of events from the server.
     *
     * @param completeUpTo the offset up to which there are no further events, or 0 if the batch does not tell
     * @param resumed whether this is the first batch of another server cursor
     */
    record EventBatch(List<ChangeEvent> events, long completeUpTo, boolean resumed) {}

    /** Returns the next batch. In a backlog, the batch after it is prefetched while the caller processes this one. */
    EventBatch next() {
        EventBatch batch;
        try {
            batch = prefetched == null ? fetch() : prefetched.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
        prefetched = batch.events().size() < BACKLOG_EVENTS
                ? null
                : CompletableFuture.supplyAsync(this::fetch, Thread::startVirtualThread);
        return batch;
    }

    private EventBatch fetch() {
        return server.call(Read.OPLOG_SEARCH, mongo -> {
            try {
                return next(cursor == null ? open(mongo) : cursor);
            } catch (MongoException e) {
                throw switch (e.getCode()) {
                    case Oplog.HISTORY_LOST -> new DamagedLogException(Oplog.expired(from), e);
                    case TOO_LARGE ->
                        new DamagedLogException(
                                "A change after " + ClusterTimes.label(newest) + " is too large for MongoDB to send",
                                e);
                    case MongoServer.UNAUTHORIZED ->
                        new UnavailableException(
                                "The login may not watch all of its collections. "
                                        + WatchPrivileges.FOR_SEVERAL_DATABASES,
                                e);
                    default -> e;
                };
            }
        });
    }

    private MongoChangeStreamCursor<RawBsonDocument> open(MongoClient mongo) {
        ChangeStreamIterable<Document> stream = options.on(mongo);
        cursor = ChangeStreamOptions.rawCursor(
                invalidation == null
                        ? stream.startAtOperationTime(ClusterTimes.timestamp(from.offset()))
                        : stream.startAfter(invalidation));
        serverCursor = cursor.getServerCursor();
        return cursor;
    }

    private EventBatch next(MongoChangeStreamCursor<RawBsonDocument> open) {
        RawBsonDocument first = open.tryNext();
        boolean resumed = !Objects.equals(serverCursor, open.getServerCursor());
        if (resumed) {
            serverCursor = open.getServerCursor();
            resumedAt = newest;
        }
        if (first == null) {
            return new EventBatch(List.of(), completeUpTo(requireNonNull(open.getResumeToken())), resumed);
        }
        List<ChangeEvent> events = new ArrayList<>();
        events.add(new ChangeEvent(RawDocument.of(first), sharded));
        while (open.available() > 0) {
            events.add(new ChangeEvent(RawDocument.of(open.next()), sharded));
        }
        newest = events.getLast().offset;
        // The stream of a single database ends when that database is dropped.
        if (events.getLast().operation.equals("invalidate")) {
            invalidation = events.getLast().token();
            resumedAt = 0;
            closeCursor();
        }
        return new EventBatch(events, 0, resumed);
    }

    /**
     * A replica set has read its oplog up to the token. In a sharded cluster, another shard may still have events of
     * the same cluster time.
     */
    private long completeUpTo(BsonDocument token) {
        long scanned = ClusterTimes.ofToken(token);
        return sharded || scanned == resumedAt ? scanned - 1 : scanned;
    }

    @Override
    public void close() {
        if (prefetched == null) {
            closeCursor();
        } else {
            var unused = prefetched.whenComplete((batch, failure) -> closeCursor());
        }
    }

    private void closeCursor() {
        if (cursor != null) {
            cursor.close();
            cursor = null;
        }
    }
}
