package io.nificdc.connectors.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.engine.rules.ColumnRules;
import io.nificdc.engine.runtime.IngestionType;
import io.nificdc.engine.stream.StartSettings;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Field Filter JSON on MongoDB. */
class FieldFilterTest extends MongoTestBase {
    private static final String USER =
            "n: 1.50, email: 's3cr3t', cards: [{number: 's3cr3t', kind: 'k'}, 7], old: {number: 1}}";

    private void filter(String fields) {
        pipeline.restart();
        pipeline.rules = new ColumnRules(
                null,
                null,
                fields.isEmpty() ? "" : "{database: '" + pipeline.database + "', collection: 't', " + fields + "}");
    }

    private List<String> documents() throws Exception {
        return pipeline.select("SELECT " + pipeline.copy.asJson("`data`") + " FROM $t ORDER BY `id`");
    }

    private void runUntilErased() throws Exception {
        pipeline.runUntil(() -> pipeline.reports.stream().anyMatch(line -> line.startsWith("Erased")));
    }

    @Test
    void excludedFieldsNeverLeaveTheSourceAndAChangedFilterReadsTheCollectionAgain() throws Exception {
        String user = "name: 'n', secret: 's3cr3t', cards: [{number: 's3cr3t', kind: 'k'}]}";
        pipeline.mongo.createWithPostImages(pipeline.table("imaged"));
        List.of("users", "imaged", "open")
                .forEach(name -> pipeline.insert(name, "{_id: 'loaded', " + user, "{_id: 'updated', " + user));
        pipeline.rules = new ColumnRules(null, null, """
            [{Database: '$', collection: 'users', excluded: [' cards . number', 'secret', 'secret.inner'],},
             {databasePattern: '.*', collectionPattern: 'ima.*', excluded: ['cards', 'secret']}]""".replace("$", pipeline.database));
        pipeline.catchUp(pipeline.allTables());
        for (String name : List.of("users", "imaged", "open")) {
            pipeline.insert(name, "{_id: 'streamed', " + user);
            pipeline.update(name, "{_id: 'updated'}", "{$set: {secret: 's3cr3t again'}}");
        }
        pipeline.assertCopied("open");
        assertThat(pipeline.live("users"))
                .hasSize(3)
                .allMatch(row -> row.endsWith("ed\",\"name\":\"n\",\"cards\":[{\"kind\":\"k\"}]}"));
        assertThat(pipeline.live("imaged")).hasSize(3).allMatch(row -> row.endsWith("ed\",\"name\":\"n\"}"));

        pipeline.rules = new ColumnRules(
                null,
                null,
                "[{databasePattern: '.*', collection: 'open', excluded: ['cards', 'secret']}, {databasePattern: '.*', collection: 'imaged', released: ['cards', 'secret']}]");
        pipeline.runUntil(() -> pipeline.snapshots("open") == 2);
        pipeline.assertCopied("imaged");
        pipeline.catchUp(pipeline.allTables());
        assertThat(pipeline.live("open")).hasSize(3).noneMatch(row -> row.contains("s3cr3t"));
        assertThat(pipeline.live("users")).noneMatch(row -> row.contains("s3cr3t"));
        assertThat(pipeline.snapshots("users")).isOne();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            emial          | email
            Email          | email
            card.number    | cards.number
            cards.0.number | cards.number
            number         | old.number
            """)
    void aNearMissHoldsTheCollectionAndLeavesNoTrace(String typed, String meant) throws Exception {
        pipeline.insert("t", "{_id: 'a', " + USER);
        filter("excluded: ['" + typed + "']");
        assertThat(pipeline.verify()).anyMatch(fault -> fault.contains("did you mean " + meant + "?"));
        pipeline.runUntil(() -> pipeline.viewState("t").matches("NEW.*did you mean " + meant + ".*"));

        filter("excluded: ['email', 'cards.number', 'password']");
        pipeline.catchUp(pipeline.allTables());
        assertThat(documents()).singleElement().asString().contains("kind").doesNotContain("s3cr3t");
        assertThat(pipeline.viewState("t")).doesNotContain("stays out");
    }

    @Test
    void anotherSpellingBesideTheRightOneHoldsItUntilThatIsNamed() throws Exception {
        pipeline.insert("t", "{_id: 'a', email: 's3cr3t'}", "{_id: 'b', EMail: 'public'}");
        filter("excluded: ['email']");
        pipeline.runUntil(() -> pipeline.viewState("t").contains("did you mean EMail?"));
        filter("excluded: ['email'], released: ['EMail']");
        pipeline.catchUp(pipeline.allTables());
        assertThat(documents().toString()).contains("public").doesNotContain("s3cr3t");
    }

    @Test
    void aFieldStaysOutAcrossALostSettingAndAReinstall() throws Exception {
        pipeline.insert("t", "{_id: 'a', " + USER);
        filter("excluded: ['email', 'cards', 'cards.number']");
        pipeline.catchUp(pipeline.allTables());
        filter("released: ['cards']");
        pipeline.runUntil(() -> pipeline.snapshots("t") == 2);
        pipeline.catchUp(pipeline.allTables());

        pipeline.stop();
        pipeline.clearState();
        filter("");
        pipeline.startFrom(IngestionType.INCREMENTAL, StartSettings.From.LATEST, StartSettings.Rereads.NEW);
        pipeline.insert("t", "{_id: 'b', " + USER);
        pipeline.catchUp(pipeline.allTables());
        assertThat(documents()).hasSize(2).allMatch(json -> json.contains("kind") && !json.contains("s3cr3t"));
    }

    @Test
    void excludingAFieldRemovesItFromDeletedDocumentsAndLeavesAllElseAsItWas() throws Exception {
        pipeline.insert("t", "{_id: 'a', " + USER, "{_id: 'b', " + USER);
        pipeline.catchUp(pipeline.allTables());
        pipeline.delete("t", "{_id: 'a'}");
        pipeline.catchUp(pipeline.allTables());

        filter("excluded: ['email', 'cards.number']");
        assertThat(pipeline.checks()).anyMatch(check -> check.explanation().contains("will erase cards.number, email"));
        runUntilErased();

        assertThat(documents())
                .containsExactly(
                        "{\"_id\":\"a\",\"n\":1.5,\"cards\":[{\"kind\":\"k\"},7],\"old\":{\"number\":1}}",
                        "{\"_id\":\"b\",\"n\":1.5,\"cards\":[{\"kind\":\"k\"},7],\"old\":{\"number\":1}}");
    }

    @Test
    void andFromEveryDocumentOfALargeCollectionThatIsOffTheList() throws Exception {
        pipeline.insert(
                "t",
                IntStream.range(0, 2600)
                        .mapToObj(id -> "{_id: " + id + ", " + USER)
                        .toArray(String[]::new));
        pipeline.catchUp(pipeline.allTables());
        pipeline.regex = "";
        filter("excluded: ['email', 'cards', 'number']");
        runUntilErased();

        assertThat(documents())
                .hasSize(2600)
                .allMatch(json -> json.contains("\"old\":{\"number\":1}") && !json.contains("s3cr3t"));
    }
}
