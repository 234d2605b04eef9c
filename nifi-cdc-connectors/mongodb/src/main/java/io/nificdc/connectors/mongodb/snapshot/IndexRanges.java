package io.nificdc.connectors.mongodb.snapshot;

import com.mongodb.MongoCommandException;
import com.mongodb.client.FindIterable;
import com.mongodb.client.model.Filters;
import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Position;
import io.nificdc.api.source.KeyRange;
import io.nificdc.api.source.RowSink;
import io.nificdc.api.source.SourceTable;
import io.nificdc.api.support.MemoryBudget;
import io.nificdc.connectors.mongodb.bson.DocumentRows;
import io.nificdc.connectors.mongodb.bson.RawDocument;
import io.nificdc.connectors.mongodb.server.MongoServer;
import io.nificdc.connectors.mongodb.server.MongoServer.Read;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonMaxKey;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/**
 * Scans a collection in ranges of its _id index, each including its lower bound and excluding its upper one. The
 * ranges are index bounds and not query filters, because a filter such as $gt matches only values of the bound's own
 * type. Bounds are stored as BSON in Base64.
 */
record IndexRanges(SourceCollection collection, List<String> excludedFields) implements SourceTable.Rows {

    /** Bounds are limited in size because they are stored in NiFi's state, which is small. */
    private static final int MAX_BOUND_BYTES = 2048;

    private static final int BOUND_CANDIDATES = 16;
    private static final BsonDocument BY_ID = new BsonDocument("_id", new BsonInt32(1));
    private static final int BAD_VALUE = 2;

    /**
     * Reads several candidates for the upper bound, because several shards may hold the _id that the range begins
     * with, and that _id cannot also end it.
     */
    @Override
    public KeyRange firstPart(KeyRange range, int rows) {
        SourceCollection.Size size = collection.size();
        int skipped = SourceTable.Rows.rowsPerChunk(size.bytes() / Math.max(1, size.documents()), rows);
        return read(
                        range,
                        query -> query.projection(BY_ID)
                                .sort(BY_ID)
                                .skip(skipped)
                                .limit(BOUND_CANDIDATES)
                                .into(new ArrayList<>()))
                .stream()
                .map(RawDocument::of)
                .filter(key -> key.size() <= MAX_BOUND_BYTES)
                .map(key -> Base64.getEncoder()
                        .encodeToString(Arrays.copyOfRange(key.bytes(), key.at(), key.at() + key.size())))
                .filter(bound -> !bound.equals(range.after()))
                .findFirst()
                .map(bound -> new KeyRange(range.after(), bound))
                .orElse(range);
    }

    /**
     * Queries MaxKey separately, because with only a lower bound an index that is not clustered stops just before it.
     */
    @Override
    public void copy(KeyRange range, int fetchSize, RowSink rows) {
        if (range.after() != null && range.upTo() == null) {
            copy(range, Filters.ne("_id", new BsonMaxKey()), fetchSize, rows);
            copy(new KeyRange(null, null), Filters.eq(new BsonMaxKey()), fetchSize, rows);
        } else {
            copy(range, Filters.empty(), fetchSize, rows);
        }
    }

    private void copy(KeyRange range, Bson filter, int fetchSize, RowSink rows) {
        DocumentRows documents = new DocumentRows();
        read(range, query -> {
            query.filter(filter).batchSize(fetchSize).forEach(found -> {
                RawDocument document = RawDocument.of(found);
                try (MemoryBudget.Lease unused = document.size() < DocumentRows.LARGE_BYTES
                        ? MemoryBudget.Lease.NONE
                        : rows.reserve(document.size())) {
                    documents.write(document, rows.nextRow());
                }
            });
            return true;
        });
    }

    /** Runs a query that sees everything written before the call, on whichever member it runs. */
    private <T> T read(KeyRange range, Function<FindIterable<RawBsonDocument>, T> work) {
        MongoServer server = collection.server();
        return server.readAfter(Read.COLLECTION_SCAN, server.logEnd(), collection.id(), excludedFields, query -> {
            try {
                return work.apply(query.hint(BY_ID).min(key(range.after())).max(key(range.upTo())));
            } catch (MongoCommandException e) {
                ErrorLog.log(IndexRanges.class, "A collection cannot be read", e);
                if (e.getCode() == BAD_VALUE) {
                    throw TableException.reload(
                            collection.id(), "the server cannot read it by _id: " + e.getErrorMessage());
                }
                throw e;
            }
        });
    }

    private static @Nullable RawBsonDocument key(@Nullable String bound) {
        return bound == null ? null : new RawBsonDocument(Base64.getDecoder().decode(bound));
    }

    @Override
    public OptionalLong scanAtOneOffset(Position checkpoint, int fetchSize, RowSink rows) {
        throw new IllegalStateException("Every collection has a key");
    }
}
