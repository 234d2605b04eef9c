package io.nificdc.connectors.mongodb.stream;

import io.nificdc.api.error.TableException;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.ChangeSink;
import io.nificdc.api.source.ChangeStream;
import io.nificdc.api.source.Ddl;
import io.nificdc.connectors.mongodb.bson.DocumentRows;
import io.nificdc.connectors.mongodb.bson.RawDocument;
import io.nificdc.connectors.mongodb.server.ClusterTimes;
import io.nificdc.connectors.mongodb.server.MongoServer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns MongoDB's change events into row changes for a sink. All events of one cluster time count as one commit. */
public final class MongoChangeStream implements ChangeStream {
    private final MongoServer server;
    private final ChangeStreamOptions watch;
    private final Position from;
    private final EventCursor cursor;
    private final DocumentLookup lookups;
    private final DocumentRows rows = new DocumentRows();
    private final Deque<ChangeEvent> received = new ArrayDeque<>();
    private final Map<TableId, Long> missingImages;
    private final DuplicateIdCheck sharedIds;
    private final int tablesHash;
    private LastChange landmark;
    private @Nullable DeploymentIdentity identity;
    private long committed;
    private long committedMillis;

    /** The offset of the newest event that has been given to the sink. */
    private long passed;

    private long passedMillis;
    private boolean drained;

    /**
     * Fills {@code missingImages} with the offset of each collection's first update that comes without its document.
     */
    public MongoChangeStream(
            MongoServer server, Position from, Map<TableId, List<String>> tables, Map<TableId, Long> missingImages) {
        this.server = server;
        this.missingImages = missingImages;
        this.watch = new ChangeStreamOptions(tables);
        this.from = from;
        this.cursor = new EventCursor(server, watch, from);
        this.lookups = new DocumentLookup(server, tables);
        this.sharedIds = new DuplicateIdCheck(server);
        this.tablesHash = ResumeInfo.hash(tables.keySet());
        ResumeInfo known = ResumeInfo.of(from);
        this.landmark = tables.isEmpty() || known.tables() == tablesHash
                ? known.change()
                : OplogSearch.upTo(server, from.offset(), known.change());
        this.identity = DeploymentIdentity.of(server, tables.keySet()).orElse(null);
        this.committed = from.offset();
        this.committedMillis = from.sourceMillis();
    }

    @Override
    public boolean poll(ChangeSink sink, long waitMillis) {
        if (watch.tables().isEmpty()) {
            return keepUp(waitMillis);
        }
        if (received.isEmpty()) {
            receive();
        }
        ChangeEvent event = received.poll();
        if (event != null && event.offset > from.offset()) {
            if (event.offset > passed) {
                commit(passed);
            }
            pass(event, sink);
            passed = event.offset;
            passedMillis = event.wallMillis;
        }
        return true;
    }

    /**
     * Advances without a change stream, because with no collection to watch the login may have no privilege on any
     * database.
     */
    private boolean keepUp(long waitMillis) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(waitMillis));
        commit(server.logEnd());
        drained = true;
        return true;
    }

    private void receive() {
        lookups.forget();
        sharedIds.forget();
        EventCursor.Answer answer = cursor.next();
        Oplog oplog = new Oplog(server);
        if (answer.resumed() && (oplog.lacks(landmark) || oplog.isForeign(identity, committed))) {
            throw new UnavailableException("The change stream was resumed in a restored deployment, or in another");
        }
        received.addAll(answer.events());
        drained = answer.completeUpTo() >= passed && answer.completeUpTo() != 0;
        commit(answer.completeUpTo());
    }

    private void commit(long offset) {
        if (offset > committed) {
            committed = offset;
            committedMillis = offset >= passed ? Math.max(committedMillis, passedMillis) : committedMillis;
        }
    }

    private void pass(ChangeEvent event, ChangeSink sink) {
        if (event.changesDocument()) {
            landmark = new LastChange(event.offset, event.table.schema());
            if (sink.wants(event.table, event.offset)) {
                warnOfMissingImage(event, sink);
                passChange(event, sink);
            }
            return;
        }
        if (identity == null || List.of(event.table, event.renamedTo).contains(identity.collection())) {
            identity = DeploymentIdentity.of(server, watch.tables().keySet()).orElse(null);
        }
        Consumer<Ddl> tell = ddl -> sink.ddl(event.table::equals, event.offset, ddl);
        switch (event.operation) {
            case "create" -> tell.accept(new Ddl.Create());
            case "drop" -> {
                landmark = new LastChange(event.offset, event.table.schema());
                tell.accept(new Ddl.Drop());
            }
            case "rename" -> {
                tell.accept(new Ddl.Replace("it was renamed to " + event.renamedTo));
                sink.ddl(event.renamedTo::equals, event.offset, new Ddl.Replace(event.table + " was renamed to it"));
            }
            case "modify" -> {
                missingImages.remove(event.table);
                tell.accept(new Ddl.Harmless());
            }
            case "createIndexes", "dropIndexes", "shardCollection", "reshardCollection", "refineCollectionShardKey" ->
                tell.accept(new Ddl.Harmless());
            case "invalidate" -> {}
            default ->
                sink.reload(
                        event.table::equals,
                        event.offset,
                        "the stream has an event of the unknown type " + event.operation);
        }
    }

    /**
     * Gives one change to the sink. An update of a document that has since been deleted is skipped, because a later
     * event reports the removal.
     */
    private void passChange(ChangeEvent event, ChangeSink sink) {
        RawDocument document = event.needsLookup()
                ? lookups.document(event, received, next -> sink.wants(next.table, next.offset))
                        .orElse(null)
                : event.document;
        if (document != null && document.size() >= DocumentRows.LARGE_BYTES) {
            sink.reserve(document.size());
        }
        boolean clashes = sharedIds.clashes(event, received);
        sink.changes(event.table, DocumentRows.SCHEMA, event.offset, changes -> {
            if (clashes) {
                throw TableException.fail(event.table, DuplicateIdCheck.PROBLEM);
            }
            changes.count(event.counter());
            if (document != null) {
                rows.write(document, changes.upsert());
            } else if (event.isDelete()) {
                rows.writeKey(event.key(), changes.delete());
            } else {
                changes.skip();
            }
        });
    }

    private void warnOfMissingImage(ChangeEvent event, ChangeSink sink) {
        if (event.document == null
                && !event.isDelete()
                && missingImages.putIfAbsent(event.table, event.offset) == null) {
            sink.ddl(event.table::equals, event.offset, new Ddl.Harmless());
        }
    }

    @Override
    public Position lastCommit() {
        return ClusterTimes.position(
                from.timeline().server(),
                committed,
                committedMillis,
                new ResumeInfo(landmark, tablesHash, identity).stored());
    }

    @Override
    public boolean isDrained() {
        return drained;
    }

    @Override
    public void close() {
        cursor.close();
    }
}
