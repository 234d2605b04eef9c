package io.nificdc.engine.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.api.model.ColumnSelection;
import io.nificdc.api.model.TableId;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ColumnRulesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        excluded: ['_id.part'] | _id is the key
        excluded: ['a..b']     | a..b is not a path
        excluded: ['$.a']      | $.a is not a path
        excluded: ['a[0].b']   | every element
        excluded: 'a, b'       | needs an array
        included: ['a']        | included is not one of
        excluded: null         | give excluded""")
    void aFieldFilterThatWouldNotDoWhatItSaysIsRefused(String field, String cause) {
        assertThatThrownBy(() -> new ColumnRules(null, null, "[{database: 'd', collection: 'c', " + field + "}]"))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(cause);
    }

    private static final TableId USERS = new TableId("shop", "users");
    private static final List<String> COLUMNS = List.of("id", "ssn", "name");

    private static Set<String> excluded(String json) {
        return new ColumnRules(json, null)
                .of(USERS)
                .choose(COLUMNS, ColumnSelection.ALL)
                .excluded()
                .keySet();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[{\"schema\": \"shop\", \"table\": \"users\", \"excluded\": [\"ssn\"]}]",
                "\uFEFF {\"Schema\": \" shop \",\r\n \"TABLE\": \"users\", \"excluded\": [\" SSN\",], \"included\": null, \"includedPattern\": \"\",}\r\n",
                "[ // secrets\n {schema: 'shop', table: 'users', excluded: 'ssn'}, ]",
                "{schemaPattern: 'sh.*', tablePattern: '.*', included: ['name', 'id']}",
                "{schema: 'shop', table: 'users', includedPattern: '.*', excludedPattern: 's+n'}",
                "[{schema: 'shop', table: 'users', excluded: ['ssn']}, {schema: 'shop', table: 'users', excluded: []}]",
                "[{schemaPattern: '.*', tablePattern: '.*', excluded: ['ssn']}, {schema: 'shop', table: 'users', excluded: []}]",
                "[{schemaPattern: '.*', tablePattern: '.*', excluded: ['ssn', 'name']}, {schema: 'shop', table: 'users', released: ['name']}]",
                "[{schemaPattern: '.*', tablePattern: '.*', released: ['ssn']}, {schema: 'shop', table: 'users', excludedPattern: 's.*'}]",
                "{schema: 'shop', table: 'users', included: ['id'], released: ['name']}",
                "{schema: 'shop', table: 'users', excluded: ['ssn'], released: ['ssn']}"
            })
    void allTheseExcludeOneColumn(String json) {
        assertThat(excluded(json)).containsExactly("ssn");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " \n",
                "[]",
                "{schema: 'shop', tablePattern: 'user', excluded: ['ssn']}",
                "{schema: 'shop', table: 'users', excluded: []}"
            })
    void andTheseNone(String json) {
        assertThat(excluded(json)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {schema: 's', table: 't', exclude: ['a']}                      | in entry 1, exclude is not one of the fields
            {schema: 's', table: 't'}                                      | at least one of included
            {schema: 's', schemaPattern: 's', table: 't', excluded: 'a'}   | either schema or schemaPattern
            {schema: 's', excluded: 'a'}                                   | either table or tablePattern
            {schema: 's', table: 't', excluded: 'a, b'}                    | needs an array
            {schema: 's', table: 't', excluded: [['a']]}                   | needs text
            {schema: 's', table: 't', included: []}                        | included is empty
            {schema: 's', table: 't', excludedPattern: '('}                | not a regular expression
            {schema: 's', table: 't', excluded: 'a', Excluded: 'b'}        | given twice
            {schema: 's', table: 't', excluded: 'a', purge: 'maybe'}       | false or true
            {schema: 's', table: 't', excluded: 'a'} {schema: 's'}         | not valid JSON at line 1
            [{schema: “s”}]                                                | not valid JSON at line 1
            ['shop.users']                                                 | an object is expected
            [[[[[[[[[[[[[[[[                                               | nesting depth
            """)
    void aFaultIsNamed(String json, String message) {
        assertThatThrownBy(() -> new ColumnRules(json, null))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message);
    }

    @Test
    void anAccentMatchesHoweverItIsComposed() {
        assertThat(new ColumnRules("{schema: 'shop', table: 'users', excluded: 'gro\u0308ße'}", null)
                        .of(USERS)
                        .choose(List.of("größe"), ColumnSelection.ALL)
                        .excluded())
                .containsOnlyKeys("größe");
    }

    @ParameterizedTest
    @ValueSource(strings = {"logicalKey: []", "logicalKey: ['a', 'A']", "logicalKey: null"})
    void aLogicalKeyNamesEachColumnOnce(String field) {
        assertThatThrownBy(() -> new ColumnRules(null, "{schema: 's', table: 't', " + field + "}"))
                .hasMessageContaining("each once");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            id ssn name new | ssn
            id name new     | name new
            id new name ssn | new name ssn
            id name ssn     | name ssn
            name id ssn     | ssn
            """)
    void afterAChangeOutOfSightColumnsThatMayBeTheExcludedOneAreHeldBack(String columns, String kept) {
        ColumnRule rule = new ColumnRules("{schema: 'shop', table: 'users', excluded: 'ssn'}", null).of(USERS);
        ColumnSelection earlier = rule.choose(COLUMNS, ColumnSelection.ALL);
        assertThat(rule.choose(List.of(columns.split(" ")), earlier).excluded()).containsOnlyKeys(kept.split(" "));
    }

    @ParameterizedTest
    @CsvSource({"id d b c, d", "b id c d,", "id b c d,"})
    void anOldNameIsHeldBackOnlyIfItHasMovedToTheExcludedColumnsPlace(String columns, String kept) {
        ColumnRule rule = new ColumnRules("{schema: 'shop', table: 'users', excluded: 'ssn'}", null).of(USERS);
        ColumnSelection earlier = rule.choose(List.of("id", "ssn", "b", "c", "d"), ColumnSelection.ALL);
        assertThat(rule.choose(List.of(columns.split(" ")), earlier).excluded().keySet())
                .containsExactlyElementsOf(Stream.ofNullable(kept).toList());
    }
}
