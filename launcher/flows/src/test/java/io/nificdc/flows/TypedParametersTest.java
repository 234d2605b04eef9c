package io.nificdc.flows;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.nifi.components.ValidationResult;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Parameters as people type them, through the validators that NiFi calls. */
class TypedParametersTest {
    private static ValidationResult validate(String name, String typed) {
        return FlowDescription.ALL.stream()
                .flatMap(flow -> flow.parameters().stream())
                .filter(parameter -> parameter.getName().equals(name))
                .findFirst()
                .orElseThrow()
                .validate(typed.replace("\\r\\n", "\r\n"), null);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        Included Table Names         | `shop`.`orders`,\\r\\n"shop"."order items",
        Included Collection Names    | 'shop.orders',
        Object Identifier Resolution | case insensitive
        Merge Task Schedule CRON     | "0 */5 * * * ?"
        DuckDB Memory Limit          | 128MB
        DuckDB Memory Limit          | 1.5 gb
        Snapshot Chunk Rows          | 50,000
        Status Heartbeat Interval    | 5 MIN
        MySQL Connection URL         | "jdbc:mysql://shop.example:3306/shop"
        MySQL Connection URL         | mysql://shop.example:3306/shop
        PostgreSQL Connection URL    | postgresql://shop.example:5432/shop
        Snowflake Account Identifier | https://app.snowflake.com/myorg/account/#/homepage
        Snowflake Account Identifier | https://myorg-account.snowflakecomputing.com/
        Column Filter JSON           | \uFEFF[{"schema": "shop", "table": "t",\\r\\n"excluded": ["a",],},]
        """)
    void itWorks(String name, String typed) {
        ValidationResult result = validate(name, typed);
        assertThat(result.isValid()).as(result.getExplanation()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        Included Table Names     | orders                                   | database.table
        Merge Task Schedule CRON | */5 * * * *                              | five fields
        DuckDB Memory Limit      | 128                                      | MB
        Snapshot Chunk Rows      | 1.5                                      | whole number
        MySQL Connection URL     | mysql://cdc:planted@shop.example/shop    | assword
        MySQL Connection URL     | shop.cluster-abc.eu-west-1.example:3306  | jdbc:mysql://host
        MySQL Connection URL     | my-project:europe-west1:shop             | Cloud SQL
        Column Filter JSON       | [{“schema”: “shop”}]                     | quot
        """)
    void theMessageNamesTheCause(String name, String typed, String cause) {
        ValidationResult result = validate(name, typed);
        assertThat(result.isValid()).isFalse();
        assertThat(result.getExplanation()).contains(cause).doesNotContain("planted");
    }
}
