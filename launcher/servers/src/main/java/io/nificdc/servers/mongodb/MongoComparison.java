package io.nificdc.servers.mongodb;

import com.mongodb.ReadConcern;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.servers.copy.Comparison;
import io.nificdc.servers.copy.Copy;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.bson.BsonDocument;

/** Compares collections with their copies. The driver prints one side and parses the other, so none of the connector's code takes part. */
final class MongoComparison {
    private MongoComparison() {}

    static List<Comparison> of(LocalMongo mongo, Copy copy, List<TableId> tables)
            throws SQLException, IOException, InterruptedException {
        String data = copy.asJson(Quotes.name("data"));
        List<Comparison> comparisons = new ArrayList<>();
        try (Session session = copy.open()) {
            for (TableId table : tables) {
                comparisons.add(Comparison.of(
                        table,
                        mongo.collection(table)
                                .withReadConcern(ReadConcern.LOCAL)
                                .find()
                                .map(BsonDocument::toJson)
                                .into(new ArrayList<>()),
                        session.query(
                                "SELECT " + data + " FROM " + copy.table(table) + " WHERE NOT _SNOWFLAKE_DELETED",
                                row -> BsonDocument.parse(row.getString(1)).toJson())));
            }
        }
        return comparisons;
    }
}
