package io.nificdc.lab.bench;

import static java.util.stream.Collectors.summarizingLong;

import com.mongodb.WriteConcern;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Updates;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.servers.copy.Copy;
import io.nificdc.servers.mongodb.LocalMongo;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;
import org.bson.types.Decimal128;
import org.bson.types.ObjectId;

/** The rows and the changes of {@link Orders}, as a MongoDB collection without post-images. */
final class OrderDocuments {
    static final TableId ID = new TableId(Orders.DATABASE, "orders");

    private static final List<String> STATUSES = List.of("new", "paid", "shipped", "delivered", "cancelled");
    private static final List<String> CHANNELS = List.of("web", "mobile", "store");
    private static final Instant FIRST_DAY = Instant.parse("2024-01-01T00:00:00Z");
    private static final int LOADED_AT_ONCE = 10_000;

    private final MongoCollection<Document> collection;
    private final int documents;

    OrderDocuments(LocalMongo mongo, int documents) {
        this.collection = mongo.collection(ID).withDocumentClass(Document.class).withWriteConcern(WriteConcern.W1);
        this.documents = documents;
        for (int first = 0; first < documents; first += LOADED_AT_ONCE) {
            insert(first, LOADED_AT_ONCE);
        }
    }

    /** Ids form blocks of 100. Each round changes another block, so that no block is changed twice. */
    void change(int changes) {
        long blocks = documents / Orders.CHANGES;
        for (long round = 0; round < changes / Orders.CHANGES; round++) {
            long block = round * 7919 % blocks * Orders.CHANGES;
            insert(documents + round * Orders.INSERTS, Orders.INSERTS);
            collection.updateMany(
                    ids(block, Orders.UPDATES),
                    Updates.combine(Updates.inc("quantity", 1), Updates.currentDate("updated_at")));
            collection.deleteMany(ids(block + Orders.UPDATES, Orders.DELETES));
        }
    }

    /**
     * Compares the copy with the collection by the number of documents and the sum of their checksums. The driver
     * turns the copy's JSON back into BSON for that.
     */
    void requireIn(Copy copy) throws SQLException, IOException, InterruptedException {
        LongSummaryStatistics expected = new LongSummaryStatistics();
        collection.find(RawBsonDocument.class).forEach(document -> expected.accept(checksum(document)));
        try (Session session = copy.open()) {
            LongSummaryStatistics found = session
                    .query(
                            "SELECT data FROM " + copy.table(ID) + " WHERE NOT _SNOWFLAKE_DELETED",
                            row -> checksum(RawBsonDocument.parse(row.getString(1))))
                    .stream()
                    .collect(summarizingLong(Long::longValue));
            if (found.getCount() != expected.getCount() || found.getSum() != expected.getSum()) {
                throw new IllegalStateException("The copy differs from the source: " + found + " is not " + expected);
            }
        }
    }

    private static long checksum(RawBsonDocument document) {
        CRC32C checksum = new CRC32C();
        checksum.update(document.getByteBuffer().asNIO());
        return checksum.getValue();
    }

    private void insert(long first, int count) {
        collection.insertMany(LongStream.range(first, first + count)
                .mapToObj(OrderDocuments::order)
                .toList());
    }

    private static Bson ids(long first, int count) {
        return Filters.and(Filters.gte("_id", id(first)), Filters.lt("_id", id(first + count)));
    }

    private static ObjectId id(long number) {
        return new ObjectId(
                ByteBuffer.allocate(12).putInt(0x6600_0000).putLong(number).array());
    }

    private static Document order(long i) {
        int customer = (int) (i * 7919 % 100_000);
        return new Document("_id", id(i))
                .append("customer_id", customer)
                .append("quantity", 1 + (int) (i % 20))
                .append("amount", new Decimal128(BigDecimal.valueOf(i * 104_729 % 10_000_000, 2)))
                .append("status", STATUSES.get((int) (i % 5)))
                .append("email", "customer" + customer + "@example.com")
                .append(
                        "note",
                        i % 20 == 0
                                ? null
                                : "Deliver to door " + i % 1000 + ", ref "
                                        + new UUID(i * 0x9E37_79B9_7F4A_7C15L, i * 0xC2B2_AE3D_27D4_EB4FL)
                                        + (i % 10 == 1 ? " café" : " thanks"))
                .append("created_at", FIRST_DAY.plusMillis(i * 1003))
                .append("updated_at", FIRST_DAY.plusSeconds(i))
                .append(
                        "attrs",
                        new Document("channel", CHANNELS.get((int) (i % 3)))
                                .append("gift", i % 7 == 0)
                                .append("sku", "SKU-" + i * 31 % 50_000)
                                .append("w", (int) (i % 900)));
    }
}
