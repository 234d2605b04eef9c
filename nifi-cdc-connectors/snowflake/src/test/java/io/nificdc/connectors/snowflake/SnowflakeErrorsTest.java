package io.nificdc.connectors.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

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
}
