package io.nificdc.connectors.mongodb.server;

import com.mongodb.MongoCommandException;
import com.mongodb.MongoException;
import com.mongodb.MongoSecurityException;
import com.mongodb.MongoSocketReadTimeoutException;
import com.mongodb.MongoTimeoutException;
import com.mongodb.ReadConcern;
import com.mongodb.client.ClientSession;
import com.mongodb.client.FindIterable;
import com.mongodb.client.MongoClient;
import com.mongodb.client.model.Projections;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.TableId;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.bson.BsonTimestamp;
import org.bson.Document;
import org.bson.RawBsonDocument;

/** The connections to one deployment, which are opened at their first use. This class is thread-safe. */
public final class MongoServer implements AutoCloseable {
    public static final Set<String> INTERNAL_DATABASES = Set.of("admin", "config", "local");
    public static final int UNAUTHORIZED = 13;

    private static final int MAX_CAUSE_LENGTH = 700;

    /** A read that is silent for this long is sent again on another connection, since its own is probably dead. */
    private static final Duration USUAL_TIMEOUT = Duration.ofSeconds(30);

    /** A healthy member is silent too while it searches. So once a search has timed out, those of its kind wait longer for a while. */
    private static final Duration LONG_TIMEOUT = Duration.ofMinutes(10);

    private static final Duration LONG_TIMEOUT_LASTS = Duration.ofHours(1);

    /** The kinds of read. Each has its own timeout, so that trouble with one does not keep the others on a dead connection. */
    public enum Read {
        /** A command or a lookup by key, which a healthy member answers at once. */
        QUICK,
        COLLECTION_SCAN,
        OPLOG_SEARCH
    }

    private final MongoLogin login;
    private final Duration usualTimeout;

    /** The clients by their read timeout. */
    private final Map<Duration, MongoClient> clients = new HashMap<>();

    private final Map<Read, Instant> longTimeoutUntil = new ConcurrentHashMap<>();

    public MongoServer(MongoLogin login) {
        this(login, USUAL_TIMEOUT);
    }

    MongoServer(MongoLogin login, Duration usualTimeout) {
        this.login = login;
        this.usualTimeout = usualTimeout;
    }

    public String uri() {
        return login.uri();
    }

    private synchronized MongoClient client(Read kind) {
        boolean waitsLong = Instant.now().isBefore(longTimeoutUntil.getOrDefault(kind, Instant.MIN));
        return clients.computeIfAbsent(waitsLong ? LONG_TIMEOUT : usualTimeout, login::connect);
    }

    public <T> T call(Function<MongoClient, T> work) {
        return call(Read.QUICK, work);
    }

    /** Runs work with the client, and turns the driver's exceptions into an {@link UnavailableException}. */
    public <T> T call(Read kind, Function<MongoClient, T> work) {
        try {
            return work.apply(client(kind));
        } catch (MongoException e) {
            if (e instanceof MongoSocketReadTimeoutException && kind != Read.QUICK) {
                longTimeoutUntil.put(kind, Instant.now().plus(LONG_TIMEOUT_LASTS));
            }
            throw new UnavailableException(explain(e), e);
        }
    }

    private String explain(MongoException failure) {
        String cause = StringUtils.abbreviate(
                failure instanceof MongoCommandException refusal ? refusal.getErrorMessage() : failure.getMessage(),
                MAX_CAUSE_LENGTH);
        if (failure instanceof MongoSecurityException) {
            return uri()
                    + " refuses the login. Check MongoDB Username, MongoDB Password, and MongoDB Authentication Source, which is the database that the user was created in";
        }
        if (failure instanceof MongoTimeoutException) {
            return uri()
                    + " cannot be reached, or has no primary. Check the hosts and replicaSet. TLS is on and verified unless all hosts are loopback:"
                    + " add tlsCAFile=/path/ca.pem to the URI for your own CA, tls=false for a server without TLS, or tls=true for TLS on loopback. "
                    + cause;
        }
        if (failure instanceof MongoSocketReadTimeoutException) {
            return uri()
                    + " has not answered in time. If this repeats although the network works, allow it longer in MongoDB Connection URI: add socketTimeoutMS=600000, or raise that value. "
                    + cause;
        }
        return uri() + (failure.getCode() == UNAUTHORIZED ? " wants a login, or more rights: " : ": ") + cause;
    }

    private Document command(Document command) {
        return call(mongo -> mongo.getDatabase("admin").runCommand(command));
    }

    public Topology topology() {
        return Topology.of(command(new Document("hello", 1)));
    }

    public WatchPrivileges privileges() {
        return WatchPrivileges.of(command(new Document("connectionStatus", 1).append("showPrivileges", true)));
    }

    /** Returns the databases on which the login has any privilege, without MongoDB's internal ones. */
    public List<String> databases() {
        return listDatabases().getList("databases", Document.class).stream()
                .map(database -> database.getString("name"))
                .filter(name -> !INTERNAL_DATABASES.contains(name))
                .toList();
    }

    /**
     * Returns the offset of the primary's last write. listDatabases is used because it needs no privilege, and a
     * router sends it to every shard.
     */
    public long logEnd() {
        BsonTimestamp time = listDatabases().get("operationTime", BsonTimestamp.class);
        if (time == null) {
            throw new UnavailableException(uri() + " has no oplog");
        }
        return ClusterTimes.offset(time.getValue());
    }

    /** Returns the id of the key that signs cluster times, or 0 if the server does not sign them. */
    public long signingKey() {
        return listDatabases().getEmbedded(List.of("$clusterTime", "signature", "keyId"), 0L);
    }

    private Document listDatabases() {
        return command(new Document("listDatabases", 1).append("nameOnly", true).append("authorizedDatabases", true));
    }

    /** Queries a collection once the member that serves the query has applied all changes up to an offset. */
    public <T> T readAfter(
            Read kind,
            long offset,
            TableId table,
            List<String> excludedFields,
            Function<FindIterable<RawBsonDocument>, T> query) {
        return readAfter(
                kind,
                offset,
                table,
                ReadConcern.MAJORITY,
                all -> query.apply(
                        all.projection(excludedFields.isEmpty() ? null : Projections.exclude(excludedFields))));
    }

    public <T> T readAfter(
            Read kind,
            long offset,
            TableId table,
            ReadConcern concern,
            Function<FindIterable<RawBsonDocument>, T> query) {
        return call(kind, mongo -> {
            try (ClientSession session = mongo.startSession()) {
                session.advanceOperationTime(ClusterTimes.timestamp(offset));
                return query.apply(mongo.getDatabase(table.schema())
                        .getCollection(table.name(), RawBsonDocument.class)
                        .withReadConcern(concern)
                        .find(session));
            }
        });
    }

    @Override
    public synchronized void close() {
        clients.values().forEach(MongoClient::close);
        clients.clear();
    }
}
