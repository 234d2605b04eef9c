package io.nificdc.api.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonCodecTest {
    private static final JsonCodec<List<Object>> EVERY_TYPE = JsonCodec.object(
            (value, out) -> {},
            in -> List.of(
                    in.number("number"),
                    in.integer("integer"),
                    in.flag("flag"),
                    in.list("list", JsonCodec.TEXT),
                    in.map("map", JsonCodec.LONG)));

    @Test
    void readsEachType() throws IOException {
        assertThat(EVERY_TYPE.fromJson("""
                {"number": 5000000000, "integer": -1, "flag": true, "list": ["a"], "map": {"b": 2}}""")).containsExactly(5_000_000_000L, -1, true, List.of("a"), Map.of("b", 2L));
    }

    @Test
    void aFieldThatAnOlderFormatLacksIsEmpty() throws IOException {
        assertThat(EVERY_TYPE.fromJson("{\"list\": null}")).containsExactly(0L, 0, false, List.of(), Map.of());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"number": "7"}                  | number: expected a whole number
            {"number": 1.5}                  | number: expected a whole number
            {"number": 99999999999999999999} | number: expected a whole number
            {"integer": 5000000000}          | integer: expected a whole number of 32 bits
            {"flag": 1}                      | flag: expected true or false
            {"list": "a"}                    | list: expected a list
            {"list": [null]}                 | list: expected text
            {"map": [1]}                     | map: expected an object
            {"map": {"b": true}}             | map: expected a whole number
            []                               | expected an object
            ''                               | expected an object
            """)
    void aValueOfTheWrongTypeIsRefused(String json, String message) {
        assertThatIOException().isThrownBy(() -> EVERY_TYPE.fromJson(json)).withMessageContaining(message);
    }
}
