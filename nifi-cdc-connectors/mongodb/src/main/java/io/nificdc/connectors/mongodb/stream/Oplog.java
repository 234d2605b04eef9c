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
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Position;
import io.nificdc.api.source.LogContinuity;
import io.nificdc.api.source.StartPoint;
import io.nificdc.connectors.mongodb.server.ClusterTimes;
import io.nificdc.connectors.mongodb.server.MongoServer;
import io.nificdc.connectors.mongodb.server.MongoServer.Read;
import io.nificdc.connectors.mongodb.server.WatchPrivileges;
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
import org.jspecify.annotations.Nullable;

/**
 * Finds out what the oplog still holds. It asks through change streams, which need no privilege on the database
 * "local".
 */
public record Oplog(MongoServer server) {
    static final int HISTORY_LOST = 286;

    /**
     * A server that lacks the history refuses at its first oplog entry, so one that is still searching after this time
     * has the history.
     */
    private static final int REFUSAL_SECONDS = 2;

    private static final Duration PROGRESS_TIMEOUT = Duration.ofSeconds(30);
    private static final List<Bson> TIMES_ONLY = List.of(Aggregates.project(Projections.include("clusterTime")));

    public Position end() {
        return position(server.logEnd());
    }

    private Position position(long offset) {
        return ClusterTimes.position(server.topology().name(), offset, 0, "");
    }

    public LogContinuity trace(Position from) {
        Position end = end();
        if (!end.timeline().equals(from.timeline())) {
            return LogContinuity.Lost.toOtherLog(
                    server.uri() + " leads to " + end.timeline().server() + ", but the position is one of "
                            + from.timeline().server());
        }
        ResumeInfo resumeToken = ResumeInfo.of(from);
        if (from.isAfter(end) || lacks(resumeToken.change())) {
            return LogContinuity.Lost.toOtherLog("The oplog of " + server.uri() + " lacks changes that were read up to "
                    + from.label() + ", so it has been restored from a backup or is another deployment's");
        }
        DeploymentIdentity identity = resumeToken.identity();
        if (!reaches(from.offset())) {
            return new LogContinuity.Lost(expired(from), identity != null && identity.differsOn(server));
        }
        return isForeign(identity, from.offset())
                ? LogContinuity.Lost.toOtherLog(
                        server.uri() + " lacks the collection "
                                + requireNonNull(identity).collection()
                                + " that was read, and its oplog does not tell where that went, so it has been restored from a backup or is another deployment")
                : new LogContinuity.Intact();
    }

    /** Returns whether the identifying collection has gone although no event after an offset explains that. */
    boolean isForeign(@Nullable DeploymentIdentity identity, long after) {
        if (identity == null || !identity.differsOn(server)) {
            return false;
        }
        List<Bson> replacements = List.of(Aggregates.match(identity.replacements()), TIMES_ONLY.getFirst());
        long end = server.logEnd();
        return search(mongo -> mongo.getDatabase(identity.collection().schema()).watch(replacements), after, end)
                .isEmpty();
    }

    static String expired(Position position) {
        return "The resume token has expired: the oplog no longer reaches back to " + position
                + ". A larger oplog, or minRetentionHours, allows for longer pauses";
    }

    public Position locate(StartPoint place) {
        return switch (place) {
            case StartPoint.Latest unused -> withLastChange(server.logEnd());
            case StartPoint.Earliest unused -> position(earliest());
            case StartPoint.After unused -> position(earliest());
            case StartPoint.Typed typed -> position(within(ClusterTimes.parse(typed.text())));
        };
    }

    private Position withLastChange(long offset) {
        ResumeInfo resumeToken = new ResumeInfo(OplogSearch.upTo(server, offset, LastChange.NONE), 0, null);
        return ClusterTimes.position(server.topology().name(), offset, 0, resumeToken.stored());
    }

    private long within(long offset) {
        if (offset <= 0 || offset > server.logEnd() || !reaches(offset)) {
            throw new IllegalArgumentException(ClusterTimes.label(offset) + " is not in the oplog, which goes from "
                    + position(earliest()) + " to " + end());
        }
        return offset;
    }

    /**
     * Returns how far back the oplog reaches, if it has ever been truncated and reaches back less than {@code enough}.
     */
    public Optional<Duration> lengthBelow(Duration enough) {
        long end = server.logEnd();
        long wanted = end - enough.toSeconds() * ClusterTimes.SECOND;
        return reaches(wanted)
                ? Optional.empty()
                : Optional.of(Duration.ofSeconds((end - firstSecondAfter(wanted, end)) / ClusterTimes.SECOND));
    }

    /** Returns how far back the oplog reaches. That is unknown until it has been full for the first time. */
    public Optional<Duration> length() {
        long end = server.logEnd();
        return reaches(1)
                ? Optional.empty()
                : Optional.of(Duration.ofSeconds((end - firstSecondAfter(0, end)) / ClusterTimes.SECOND));
    }

    /**
     * Returns the earliest offset. An oplog that has never been truncated accepts any start time, so there its first
     * event is used.
     */
    private long earliest() {
        long end = server.logEnd();
        return !reaches(1)
                ? firstSecondAfter(0, end)
                : streams(TIMES_ONLY).stream()
                        .mapToLong(stream -> search(stream, 1, end).orElse(end + 1) - 1)
                        .min()
                        .orElse(end);
    }

    long firstSecondAfter(long lost, long end) {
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

    /**
     * Returns whether the oplog reaches back to an offset. A wrong true is harmless, because the server then refuses
     * the reader in the same way.
     */
    private boolean reaches(long offset) {
        return streams(TIMES_ONLY).stream()
                .limit(1)
                .allMatch(stream -> server.call(mongo -> {
                    try (MongoCursor<RawBsonDocument> cursor =
                            open(stream.apply(mongo.withTimeout(REFUSAL_SECONDS, TimeUnit.SECONDS)), offset, 1)) {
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

    /** Returns whether the oplog lacks a change that it should hold, or false if that can no longer be determined. */
    boolean lacks(LastChange lastChange) {
        return !lastChange.equals(LastChange.NONE)
                && server.call(Read.OPLOG_SEARCH, mongo -> {
                    try {
                        return !firstEvent(
                                        mongo.getDatabase(lastChange.database()).watch(TIMES_ONLY),
                                        lastChange.offset(),
                                        lastChange.offset())
                                .equals(OptionalLong.of(lastChange.offset()));
                    } catch (MongoException e) {
                        requireCode(e, HISTORY_LOST, MongoServer.UNAUTHORIZED);
                        return false;
                    }
                });
    }

    private OptionalLong search(Function<MongoCluster, ChangeStreamIterable<Document>> stream, long from, long upTo) {
        return server.call(Read.OPLOG_SEARCH, mongo -> firstEvent(stream.apply(mongo), from, upTo));
    }

    /**
     * Returns the offset of the first event, or empty if the stream passes {@code upTo} without one. The stream does
     * advance, because even an idle server writes to its oplog every ten seconds.
     */
    private OptionalLong firstEvent(ChangeStreamIterable<Document> stream, long from, long upTo) {
        try (MongoChangeStreamCursor<RawBsonDocument> cursor = open(stream, from, 1)) {
            Instant deadline = Instant.now().plus(PROGRESS_TIMEOUT);
            long scanned = from;
            do {
                RawBsonDocument event = cursor.tryNext();
                if (event != null) {
                    return OptionalLong.of(ClusterTimes.offset(
                            event.getTimestamp("clusterTime").getValue()));
                }
                long token = ClusterTimes.ofToken(requireNonNull(cursor.getResumeToken()));
                if (token > upTo) {
                    return OptionalLong.empty();
                }
                if (token > scanned) {
                    scanned = token;
                    deadline = Instant.now().plus(PROGRESS_TIMEOUT);
                }
            } while (Instant.now().isBefore(deadline));
        }
        throw new UnavailableException(server.uri() + " sends no changes past " + ClusterTimes.label(upTo)
                + ". A majority of each replica set must be up");
    }

    /** Returns change streams that together cover everything that the login may watch. */
    List<Function<MongoCluster, ChangeStreamIterable<Document>>> streams(List<Bson> pipeline) {
        WatchPrivileges privileges = server.privileges();
        return privileges.everywhere()
                ? List.of(mongo -> mongo.watch(pipeline))
                : privileges.databases().stream()
                        .<Function<MongoCluster, ChangeStreamIterable<Document>>>map(
                                database -> mongo -> mongo.getDatabase(database).watch(pipeline))
                        .toList();
    }

    static MongoChangeStreamCursor<RawBsonDocument> open(
            ChangeStreamIterable<Document> stream, long from, int batchEvents) {
        return ChangeStreamOptions.rawCursor(stream.startAtOperationTime(ClusterTimes.timestamp(from))
                .showExpandedEvents(true)
                .batchSize(batchEvents)
                .maxAwaitTime(ChangeStreamOptions.AWAIT_MILLIS, TimeUnit.MILLISECONDS));
    }

    static void requireCode(MongoException failure, int... expected) {
        if (IntStream.of(expected).noneMatch(code -> code == failure.getCode())) {
            throw failure;
        }
    }
}
