package io.nificdc.servers.mongodb;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Updates;
import io.nificdc.api.model.TableId;
import io.nificdc.servers.source.Traffic;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.bson.Document;
import org.bson.conversions.Bson;
import org.bson.types.Decimal128;

/** The demo's database, and what its customers do. */
final class MongoShop {
    private static final int CUSTOMERS = 2000;
    private static final int PRODUCTS = 200;
    private static final int FIRST_ORDERS = 20_000;

    private final LocalMongo mongo;
    private final MongoDatabase shop;
    private int orders;

    MongoShop(LocalMongo mongo) {
        this.mongo = mongo;
        this.shop = mongo.admin().getDatabase("shop");
    }

    Traffic open() {
        Random random = new Random(1);
        fill("customers", CUSTOMERS, i -> customer("Customer " + i));
        fill(
                "products",
                PRODUCTS,
                i -> new Document("_id", "SKU-" + i)
                        .append("price", new Decimal128(BigDecimal.valueOf(199 + i * 37L, 2)))
                        .append("stock", 100_000));
        fill("orders", FIRST_ORDERS, i -> nextOrder(random.nextInt(PRODUCTS), 1));
        return mongo.traffic(1, Duration.ofMillis(5), this::serveCustomer);
    }

    private void fill(String collection, int count, IntFunction<Document> document) {
        mongo.createWithPostImages(new TableId(shop.getName(), collection));
        shop.getCollection(collection)
                .insertMany(IntStream.range(0, count).mapToObj(document).toList());
    }

    private static Document customer(String name) {
        return new Document("name", name)
                .append("joined", Instant.now())
                .append("preferences", new Document("newsletter", true));
    }

    private Document nextOrder(int product, int quantity) {
        return new Document("_id", "order-" + ++orders)
                .append("status", "new")
                .append("lines", List.of(new Document("product", "SKU-" + product).append("quantity", quantity)));
    }

    private void serveCustomer(ClientSession session, Random random) {
        Bson recentOrder = Filters.eq("order-" + (orders - random.nextInt(500)));
        switch (random.nextInt(10)) {
            case 0 -> shop.getCollection("customers").insertOne(session, customer("Guest " + random.nextInt(100_000)));
            case 1 -> shop.getCollection("orders").deleteOne(session, recentOrder);
            case 2, 3, 4 -> shop.getCollection("orders").updateOne(session, recentOrder, Updates.set("status", "paid"));
            default -> {
                int product = random.nextInt(PRODUCTS);
                int quantity = 1 + random.nextInt(5);
                shop.getCollection("orders").insertOne(session, nextOrder(product, quantity));
                shop.getCollection("products")
                        .updateOne(session, Filters.eq("SKU-" + product), Updates.inc("stock", -quantity));
            }
        }
    }
}
