package io.nificdc.connectors.mongodb.stream;

import static java.util.Objects.requireNonNull;

import com.mongodb.MongoException;
import com.mongodb.MongoOperationTimeoutException;
import com.mongodb.client.ChangeStreamIterable;
import com.mongodb.client.MongoChangeStreamCursor;
import com.mongodb.client.MongoCluster;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Projections;
import io.nificdc.connectors.mongodb.server.ClusterTimes;
import io.nificdc.connectors.mongodb.server.MongoServer;
import io.nificdc.connectors.mongodb.server.Rights;
import io.nificdc.core.model.Position;
import io.nificdc.core.model.UnavailableException;
import io.nificdc.core.source.Continuity;
import io.nificdc.core.source.Place;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;

/** What the oplog still holds. It is asked through change streams, which need no right on the database local. */
public record Oplog(MongoServer server) {
    static final int HISTORY_LOST = 286;

    /** A server refuses at its first entry, so one that is still searching by then has the history. */
    private static final int REFUSAL_SECONDS = 2;

    private static final Duration LANDMARK_PATIENCE = Duration.ofSeconds(30);
    private static final List<Bson> TIMES_ALONE = List.of(Aggregates.project(Projections.include("clusterTime")));

    public Position end() {
        return position(server.logEnd());
    }

    private Position position(long offset) {
        return ClusterTimes.position(server.topology().name(), offset, 0, "");
    }

    public Continuity trace(Position from) {
        Position end = end();
        if (!end.timeline().equals(from.timeline())) {
            return new Continuity.Lost(
                    server.uri() + " leads to " + end.timeline().server() + ", but the position is one of "
                            + from.timeline().server(),
                    true);
        }
        if (from.isAfter(end) || lacks(Landmark.of(from))) {
            return new Continuity.Lost(
                    "The oplog of " + server.uri() + " lacks changes that were read up to " + from.label()
                            + ", so it has been restored from a backup or is another deployment's",
                    true);
        }
        return reaches(from.offset()) ? new Continuity.Intact() : new Continuity.Lost(expired(from), false);
    }

    static String expired(Position position) {
        return "The resume token has expired: the oplog no longer reaches back to " + position
                + ". A larger oplog, or minRetentionHours, allows for longer pauses";
    }

    public Position locate(Place place) {
        return switch (place) {
            case Place.Latest unused -> end();
            case Place.Earliest unused -> position(earliest());
            case Place.After unused -> position(earliest());
            case Place.Typed typed -> position(within(ClusterTimes.parse(typed.text())));
        };
    }

    private long within(long offset) {
        if (offset <= 0 || offset > server.logEnd() || !reaches(offset)) {
            throw new IllegalArgumentException(ClusterTimes.label(offset) + " is not in the oplog, which goes from "
                    + position(earliest()) + " to " + end());
        }
        return offset;
    }

    /** How far back it goes, if that is less than a time and it has ever been cut. */
    public Optional<Duration> lengthBelow(Duration enough) {
        long end = server.logEnd();
        long wanted = end - enough.toSeconds() * ClusterTimes.SECOND;
        return reaches(wanted)
                ? Optional.empty()
                : Optional.of(Duration.ofSeconds((end - firstSecondAfter(wanted, end)) / ClusterTimes.SECOND));
    }

    /** An oplog that has never been cut takes any time, so there its first event tells. */
    private long earliest() {
        long end = server.logEnd();
        return !reaches(1)
                ? firstSecondAfter(0, end)
                : streams().stream()
                        .mapToLong(stream -> server.call(mongo -> firstEvent(stream.apply(mongo), 1, end))
                                        .orElse(end + 1)
                                - 1)
                        .min()
                        .orElse(end);
    }

    private long firstSecondAfter(long lost, long end) {
        long tooEarly = lost / ClusterTimes.SECOND;
        long reached = end / ClusterTimes.SECOND + 1;
        while (reached - tooEarly > 1) {
            long middle = (tooEarly + reached) / 2;
            if (reaches(middle * ClusterTimes.SECOND)) {
                reached = middle;
            } else {
                tooEarly = middle;
            }
        }
        return Math.min(reached * ClusterTimes.SECOND, end);
    }

    /** A wrong yes does no harm, as the reader is then refused in the same way. */
    private boolean reaches(long offset) {
        return streams().stream()
                .limit(1)
                .allMatch(stream -> server.call(mongo -> {
                    try (MongoCursor<RawBsonDocument> cursor =
                            open(stream.apply(mongo.withTimeout(REFUSAL_SECONDS, TimeUnit.SECONDS)), offset)) {
                        var unused = cursor.tryNext();
                        return true;
                    } catch (MongoOperationTimeoutException stillSearching) {
                        return true;
                    } catch (MongoException e) {
                        requireCode(e, HISTORY_LOST);
                        return false;
                    }
                }));
    }

    /** False if that cannot be told any more. */
    boolean lacks(Landmark landmark) {
        return !landmark.equals(Landmark.NONE)
                && server.call(mongo -> {
                    try {
                        return !firstEvent(
                                        mongo.getDatabase(landmark.database()).watch(TIMES_ALONE),
                                        landmark.offset(),
                                        landmark.offset())
                                .equals(OptionalLong.of(landmark.offset()));
                    } catch (MongoException e) {
                        requireCode(e, HISTORY_LOST, MongoServer.UNAUTHORIZED);
                        return false;
                    }
                });
    }

    /** Empty if the stream gets past {@code upTo} without one. Even an idle server writes to its oplog every ten seconds. */
    private OptionalLong firstEvent(ChangeStreamIterable<Document> stream, long from, long upTo) {
        try (MongoChangeStreamCursor<RawBsonDocument> cursor = open(stream, from)) {
            Instant deadline = Instant.now().plus(LANDMARK_PATIENCE);
            do {
                RawBsonDocument event = cursor.tryNext();
                if (event != null) {
                    return OptionalLong.of(ClusterTimes.offset(
                            event.getTimestamp("clusterTime").getValue()));
                }
                if (ClusterTimes.ofToken(requireNonNull(cursor.getResumeToken())) > upTo) {
                    return OptionalLong.empty();
                }
            } while (Instant.now().isBefore(deadline));
        }
        throw new UnavailableException(server.uri() + " sends no changes past " + ClusterTimes.label(upTo)
                + ". A majority of each replica set must be up");
    }

    /** Together they have all that the login may watch. */
    private List<Function<MongoCluster, ChangeStreamIterable<Document>>> streams() {
        Rights rights = server.rights();
        return rights.everywhere()
                ? List.of(mongo -> mongo.watch(TIMES_ALONE))
                : rights.databases().stream()
                        .<Function<MongoCluster, ChangeStreamIterable<Document>>>map(
                                database -> mongo -> mongo.getDatabase(database).watch(TIMES_ALONE))
                        .toList();
    }

    private static MongoChangeStreamCursor<RawBsonDocument> open(ChangeStreamIterable<Document> stream, long from) {
        return Watch.rawCursor(stream.startAtOperationTime(ClusterTimes.timestamp(from))
                .showExpandedEvents(true)
                .batchSize(1)
                .maxAwaitTime(Watch.AWAIT_MILLIS, TimeUnit.MILLISECONDS));
    }

    private static void requireCode(MongoException failure, int... expected) {
        if (IntStream.of(expected).noneMatch(code -> code == failure.getCode())) {
            throw failure;
        }
    }
}
