package io.nificdc.engine.topic;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.api.model.ColumnType;
import io.nificdc.api.topic.BadRecordException;
import io.nificdc.api.topic.JsonValues;
import io.nificdc.api.topic.TopicTable;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FieldValuesTest {
    private static Object fit(String json, String kind) {
        ColumnType type =
                kind.equals("DECIMAL") ? ColumnType.decimal(5, 2) : ColumnType.of(ColumnType.Kind.valueOf(kind));
        Object fitted = FieldValues.fit(
                JsonValues.parsed(JsonValues.check(json.getBytes(UTF_8))),
                null,
                new TopicTable.Field("C", type, kind, kind.equals("TIME") ? 1 : 8, false));
        return fitted instanceof byte[] text ? new String(text, UTF_8) : fitted;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            12.0                        | LONG     | 12
            "12"                        | LONG     | 12
            1.5                         | DECIMAL  | 150
            0.1                         | DOUBLE   | 0.1
            "NaN"                       | DOUBLE   | NaN
            1.50                        | TEXT     | 1.50
            {"a":1}                     | TEXT     | {"a":1}
            "größegrö"                  | TEXT     | größegrö
            "text"                      | JSON     | "text"
            "true"                      | BOOLEAN  | true
            "1970-01-03"                | DATE     | 2
            "00:00:01.5"                | TIME     | 1500000
            "1970-01-01 02:00:01+02:00" | INSTANT  | 1000000
            "9999-01-01T00:00:00"       | DATETIME | 253370764800000000
            """)
    void aValueThatFitsStaysTheSame(String json, String kind, String expected) {
        assertThat(fit(json, kind)).hasToString(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1.5                   | LONG
            9223372036854775808   | LONG
            1e999999999           | LONG
            2147483648            | INT
            "secret"              | LONG
            true                  | LONG
            1.555                 | DECIMAL
            1000                  | DECIMAL
            9007199254740993      | DOUBLE
            1e400                 | DOUBLE
            1e-400                | DOUBLE
            "ninechars"           | TEXT
            1                     | BOOLEAN
            "YQ=="                | BINARY
            "2024-02-30"          | DATE
            "2024-02-01T10:00:00" | DATE
            1700000000            | DATETIME
            "00:00:01.25"         | TIME
            """)
    void anyOtherIsABadRecordThatNamesTheColumnAndNotTheValue(String json, String kind) {
        assertThatThrownBy(() -> fit(json, kind))
                .isInstanceOf(BadRecordException.class)
                .hasMessage("its value for the column C does not fit " + kind);
    }

    @Test
    void halfOfASurrogatePairIsABadRecord() {
        assertThatThrownBy(() -> fit("\"\\ud800\"", "TEXT"))
                .isInstanceOf(BadRecordException.class)
                .hasMessageContaining("half of a surrogate pair");
    }

    @Test
    void whatIsNotOneJsonValueIsRefusedWithoutBeingQuoted() {
        for (String text :
                List.of("", " ", "secret", "{\"secret\":1", "{} {}", "[1,]", "\"open", "[".repeat(100_000))) {
            assertThatThrownBy(() -> JsonValues.check(text.getBytes(UTF_8)))
                    .isInstanceOf(BadRecordException.class)
                    .hasMessageNotContaining("secret");
        }
    }
}
