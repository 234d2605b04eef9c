package io.nificdc.connectors.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnowflakeErrorsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            100038 | Numeric value 'it''s planted' is not recognized | Numeric value ... is not recognized
            100090 | Duplicate row detected Row Values: [7, "planted"] | Duplicate row detected ...
            2003   | Table 'ORDERS' does not exist                   | Table 'ORDERS' does not exist
            """)
    void anErrorInTheDataIsToldWithoutItsValue(int code, String message, String told) {
        assertThat(SnowflakeErrors.words(new SQLException(message, "", code))).isEqualTo(told);
    }

    @ParameterizedTest
    @CsvSource({
        "200015, 58030, TRANSIENT",
        "200022, XX000, TRANSIENT",
        "200052, 08003, TRANSIENT",
        "200003, 57014, TRANSIENT",
        "390114, XX000, TRANSIENT",
        "200001, XX000, TIMEOUT_OR_INTERNAL",
        "200038, 0A000, TIMEOUT_OR_INTERNAL",
        "300010, XX000, TIMEOUT_OR_INTERNAL",
        "91369, 55000, TIMEOUT_OR_INTERNAL",
        "100038, 22018, PERMANENT"
    })
    void onlyErrorsOfTheNetworkAndTheSessionAreTriedForEver(int code, String state, Warehouse.Fault fault) {
        assertThat(SnowflakeErrors.classify(new SQLException("", state, code))).isEqualTo(fault);
    }
}
