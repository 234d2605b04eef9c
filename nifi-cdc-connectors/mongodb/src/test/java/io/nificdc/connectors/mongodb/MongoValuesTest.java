package io.nificdc.connectors.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.Test;

/** What becomes of each BSON value, in data and in id, by way of the snapshot and of the stream. */
class MongoValuesTest extends MongoTestBase {
    /** Canonical Extended JSON, and after the arrow what the copy has if that differs. */
    private static final List<String> VALUES = """
        {"$numberInt":"-2147483648"} => -2147483648
        {"$numberLong":"9007199254740993"} => 9007199254740993
        {"$numberLong":"-9223372036854775808"} => -9223372036854775808
        {"$numberDouble":"1.0"} => 1.0
        {"$numberDouble":"-0.0"} => -0.0
        {"$numberDouble":"0.30000000000000004"} => 0.30000000000000004
        {"$numberDouble":"1.7976931348623157E308"} => 1.7976931348623157E308
        {"$numberDouble":"4.9E-324"} => 4.9E-324
        {"$numberDouble":"NaN"}
        {"$numberDouble":"-Infinity"}
        {"$numberDecimal":"1234567890123456789012345678901.230"}
        {"$numberDecimal":"-0"}
        {"$numberDecimal":"1E+6000"}
        {"$numberDecimal":"NaN"}
        {"$date":{"$numberLong":"0"}} => {"$date":"1970-01-01T00:00:00Z"}
        {"$date":{"$numberLong":"61010"}} => {"$date":"1970-01-01T00:01:01.010Z"}
        {"$date":{"$numberLong":"253402300799999"}} => {"$date":"9999-12-31T23:59:59.999Z"}
        {"$date":{"$numberLong":"253402300800000"}}
        {"$date":{"$numberLong":"-1"}}
        {"$date":{"$numberLong":"-9223372036854775808"}}
        {"$timestamp":{"t":4294967295,"i":4294967294}}
        {"$oid":"65f1a2b3c4d5e6f708192a3b"}
        {"$binary":{"base64":"","subType":"00"}}
        {"$binary":{"base64":"//8=","subType":"02"}}
        {"$binary":{"base64":"AAECAwQFBgcICQoLDA0ODw==","subType":"04"}}
        {"$binary":{"base64":"AQ==","subType":"80"}}
        {"$regularExpression":{"pattern":"a\\\\d\\"é","options":"im"}}
        {"$code":"f()"}
        {"$code":"g(x)","$scope":{"x":1}}
        {"$symbol":"s"}
        {"$dbPointer":{"$ref":"a.b","$id":{"$oid":"65f1a2b3c4d5e6f708192a3b"}}}
        {"$undefined":true}
        {"$minKey":1}
        {"$maxKey":1}
        "\\u0000\\n\\t\\"\\\\/é😀"
        null
        true
        {}
        []""".lines().toList();

    /** Those on one line are equal to MongoDB. */
    private static final List<String> IDS = """
        7 | {$numberLong: '7'} | 7.0 | {$numberDecimal: '7.00'}
        700 | 700.0 | {$numberDecimal: '7E+2'}
        0 | -0.0 | {$numberDecimal: '-0E+5'}
        0.5 | {$numberDecimal: '0.50'}
        0.1
        {$numberDecimal: '0.1'}
        {$numberDecimal: '0.1000000000000000055511151231257827'}
        {$numberLong: '9007199254740993'}
        9007199254740992.0 | {$numberLong: '9007199254740992'}
        {$numberLong: '-9223372036854775808'} | -9223372036854775808.0
        1e22 | {$numberDecimal: '1E+22'}
        1e300
        {$numberDouble: 'NaN'} | {$numberDecimal: 'NaN'}
        {$numberDouble: 'Infinity'} | {$numberDecimal: 'infinity'} | {$numberDouble: 'Infinity'}
        '7' | {$symbol: '7'}
        '{"_id":7}'
        ''
        'a'
        'a '
        'A'
        'null'
        null
        true
        {$oid: '65f1a2b3c4d5e6f708192a3b'}
        '65f1a2b3c4d5e6f708192a3b'
        '{"_id":"65f1a2b3c4d5e6f708192a3b"}'
        {$date: {$numberLong: '7'}}
        {$timestamp: {t: 7, i: 7}}
        {$binary: {base64: 'AAECAwQFBgcICQoLDA0ODw==', subType: '00'}}
        {$binary: {base64: 'AAECAwQFBgcICQoLDA0ODw==', subType: '03'}}
        {$binary: {base64: 'AAECAwQFBgcICQoLDA0ODw==', subType: '04'}}
        {a: 1, b: ['x', 2]} | {a: 1.0, b: [{$symbol: 'x'}, {$numberLong: '2'}]}
        {b: ['x', 2], a: 1}
        {}
        {$minKey: 1}
        {$maxKey: 1}""".lines().toList();

    /** Fills one collection before its snapshot, one after it, and one by updates that have to be looked up. */
    private void assertEachWay(Consumer<String> fill, List<String> expected) throws Exception {
        fill.accept("loaded");
        fill.accept("updated");
        pipeline.update("updated", "{}", "{$set: {extra: 1}}");
        pipeline.command("{create: 'streamed'}");
        pipeline.catchUp(pipeline.allTables());
        fill.accept("streamed");
        pipeline.update("updated", "{}", "{$unset: {extra: 1}}");
        pipeline.catchUp(pipeline.allTables());
        for (String collection : List.of("loaded", "streamed", "updated")) {
            assertThat(pipeline.live(collection)).as(collection).containsExactlyInAnyOrderElementsOf(expected);
            assertThat(pipeline.snapshots(collection)).isOne();
        }
    }

    private static String holding(int number, String value) {
        return "{\"_id\":\"v" + number + "\",\"v\":" + value + ",\"deep\":[[{\"v\":" + value + "}]]}";
    }

    @Test
    void everyTypeHasOneFormAndLosesNoDigit() throws Exception {
        assertEachWay(
                collection -> IntStream.range(0, VALUES.size())
                        .forEach(i -> pipeline.insert(
                                collection, holding(i, VALUES.get(i).split(" => ")[0]))),
                IntStream.range(0, VALUES.size())
                        .mapToObj(i -> "v" + i + " " + holding(i, VALUES.get(i).replaceFirst(".* => ", "")))
                        .toList());
        assertThat(pipeline.query("SELECT bool_and(json_valid(data)) FROM $.streamed"))
                .containsExactly("true");
    }

    @Test
    void namesAreKeptAndNoSchemaIsGuessed() throws Exception {
        String odd = "{\"_id\":\"a\",\"x.y\":1,\"$price\":2,\"\":3,\"k\":4,\"K\":\"5\",\"q\\\"é\":{\"$a\":[]}}";
        String other = "{\"_id\":\"b\",\"k\":{\"now\":[true]}}";
        assertEachWay(collection -> pipeline.insert(collection, odd, other), List.of("a " + odd, "b " + other));

        pipeline.restart();
        pipeline.regex = "";
        pipeline.names = pipeline.database + ".orders.2026.q1";
        pipeline.insert("orders.2026.q1", odd);
        pipeline.assertCopied("orders.2026.q1");
        pipeline.insert("orders.2026.q1", other);
        pipeline.assertCopied("orders.2026.q1");
    }

    @Test
    void bytesThatAreNotUtf8AreReplacedInDataButTellIdsApart() throws Exception {
        assertEachWay(
                collection -> IntStream.of(0xFE, 0xFF)
                        .forEach(last -> pipeline.db()
                                .getCollection(collection, RawBsonDocument.class)
                                .insertOne(new RawBsonDocument(
                                        new byte[] {17, 0, 0, 0, 2, '_', 'i', 'd', 0, 3, 0, 0, 0, 'a', (byte) last, 0, 0
                                        }))),
                List.of(
                        "{\"_id\":{\"$bytes\":\"Yf4=\"}} {\"_id\":\"a\uFFFD\"}",
                        "{\"_id\":{\"$bytes\":\"Yf8=\"}} {\"_id\":\"a\uFFFD\"}"));
        assertThat(pipeline.state().tables().values())
                .isNotEmpty()
                .allSatisfy(table -> assertThat(table.notes().replaced().get("data"))
                        .isEqualTo(table.table().name().equals("updated") ? 4 : 2));
    }

    private static BsonDocument withId(String id) {
        return BsonDocument.parse("{_id: " + id + "}");
    }

    private static List<String> equalIds(String line) {
        return List.of(line.split(" \\| "));
    }

    /** Chunks of two put a bound of every type into the state, and each restart reads it from there. */
    @Test
    void aChunkedSnapshotReadsEveryTypeOfIdThroughRestarts() throws Exception {
        pipeline.command("{create: 'clustered', clusteredIndex: {key: {_id: 1}, unique: true}}");
        IDS.stream().map(line -> withId(equalIds(line).getFirst())).forEach(document -> {
            pipeline.collection("t").insertOne(document);
            pipeline.collection("clustered").insertOne(document);
        });
        pipeline.chunkRows = 2;
        for (int restart = 0; restart <= IDS.size() / 2; restart++) {
            pipeline.runUntil(() -> !pipeline.state().tables().isEmpty());
            pipeline.restart();
        }

        pipeline.assertCopied();
        assertThat(List.of(pipeline.snapshots("t"), pipeline.snapshots("clustered")))
                .containsOnly(1L);
    }

    @Test
    void idsAreEqualExactlyWhenMongoDbSaysSo() throws Exception {
        IDS.forEach(
                line -> pipeline.collection("t").insertOne(withId(equalIds(line).getFirst())));
        pipeline.assertCopied();
        for (String line : IDS) {
            for (String id : equalIds(line)) {
                assertThat(pipeline.collection("t").deleteOne(withId(id)).getDeletedCount())
                        .as(id)
                        .isOne();
                pipeline.collection("t").insertOne(withId(id));
            }
        }
        pipeline.update("t", "{}", "{$set: {v: 1}}");
        pipeline.delete("t", "{_id: {$in: ['7', {$oid: '65f1a2b3c4d5e6f708192a3b'}]}}");
        pipeline.assertCopied();

        assertThat(pipeline.query("SELECT id FROM $.t"))
                .hasSameSizeAs(IDS)
                .contains("a", "{\"_id\":7}", "{\"_id\":700}", "{\"_id\":\"65f1a2b3c4d5e6f708192a3b\"}");
        assertThat(pipeline.query("SELECT id FROM $.t WHERE _SNOWFLAKE_DELETED ORDER BY 1"))
                .containsExactly("65f1a2b3c4d5e6f708192a3b", "7");
    }

    @Test
    void underACollationNoIdHasTwoLiveRows() throws Exception {
        pipeline.command("{create: 't', collation: {locale: 'en', strength: 2}}");
        pipeline.insert("t", "{_id: 'a'}", "{_id: 'B'}", "{_id: 'c'}", "{_id: 'D'}", "{_id: 'e'}");
        pipeline.chunkRows = 1;
        pipeline.assertCopied();

        pipeline.update("t", "{}", "{$set: {v: 1}}");
        pipeline.delete("t", "{_id: 'A'}");
        pipeline.insert("t", "{_id: 'A'}");
        pipeline.assertCopied();
    }

    @Test
    void idsTooLongForTheStateAreNoBounds() throws Exception {
        IntStream.range(0, 5).forEach(i -> pipeline.insert("t", "{_id: '" + i + "x".repeat(300_000) + "'}"));
        pipeline.chunkRows = 1;
        pipeline.assertCopied();
        pipeline.update("t", "{}", "{$set: {v: 1}}");
        pipeline.assertCopied();
    }
}
