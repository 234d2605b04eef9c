package io.nificdc.sandbox.destination;

import static io.nificdc.sandbox.destination.Workbench.A;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.SqlDestination;
import io.nificdc.core.model.Check;
import io.nificdc.core.model.TableId;
import io.nificdc.sandbox.copy.Copy;
import io.nificdc.sandbox.copy.SnowflakeCopy;
import io.nificdc.services.SnowflakeDestinationService;
import io.nificdc.services.SnowflakeLoginProperties;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.nifi.components.PropertyDescriptor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs only with {@code ./cdc test --snowflake}, in the database that the environment names. */
@Tag("snowflake")
@ParameterizedClass(name = "{0} into {1}")
@CsvSource({
    "SNOWPIPE_STREAMING_CLASSIC, STANDARD",
    "SNOWPIPE_STREAMING, STANDARD",
    "STAGED_FILES, STANDARD",
    "AUTOMATIC, ICEBERG"
})
class RealAccountContractTest extends DestinationContract {
    private static final Map<String, PropertyDescriptor> VARIABLES = Map.of(
            "SNOWFLAKE_ACCOUNT", SnowflakeLoginProperties.ACCOUNT,
            "SNOWFLAKE_USER", SnowflakeLoginProperties.USERNAME,
            "SNOWFLAKE_ROLE", SnowflakeLoginProperties.ROLE,
            "SNOWFLAKE_WAREHOUSE", SnowflakeLoginProperties.WAREHOUSE,
            "SNOWFLAKE_TEST_DATABASE", SnowflakeLoginProperties.DATABASE,
            "SNOWFLAKE_PRIVATE_KEY_FILE", SnowflakeLoginProperties.PRIVATE_KEY_FILE,
            "SNOWFLAKE_PRIVATE_KEY_PASSWORD", SnowflakeLoginProperties.PRIVATE_KEY_PASSWORD,
            "SNOWFLAKE_URL", SnowflakeLoginProperties.URL);

    @Parameter(0)
    String method;

    @Parameter(1)
    String format;

    private SnowflakeCopy account;
    private boolean isOurs;

    /** It drops only what it has made itself, so it refuses a database that a connector uses. */
    @Override
    Copy emptyCopy(Path unused) throws Exception {
        account = new SnowflakeCopy(VARIABLES.entrySet().stream()
                        .collect(toMap(
                                variable -> variable.getValue().getName(),
                                variable -> System.getenv().getOrDefault(variable.getKey(), ""))))
                .with(SnowflakeDestinationService.INGESTION_METHOD, method)
                .with(SnowflakeDestinationService.STORAGE_FORMAT, format);
        try (Workbench found = new Workbench(account);
                Session session = account.open()) {
            Check.requireAll(found.destination.check());
            assertThat(found.columns(new TableId(SqlDestination.CONTROL_SCHEMA, "INSTALLATION")))
                    .as("SNOWFLAKE_TEST_DATABASE must be empty. If an earlier run left _NIFI_CDC, drop it")
                    .isEmpty();
            assertThatThrownBy(
                            () -> session.execute("DESCRIBE TABLE " + account.table(A)),
                            "SNOWFLAKE_TEST_DATABASE must have no schema shop")
                    .hasMessageContaining("Schema '");
        }
        isOurs = true;
        return account;
    }

    @AfterEach
    @Override
    void close() throws Exception {
        super.close();
        if (isOurs) {
            try (Session session = account.open()) {
                for (String schema :
                        List.of(A.schema(), SqlDestination.CONTROL_SCHEMA, SqlDestination.STAGING_SCHEMA)) {
                    session.execute(
                            "DROP SCHEMA IF EXISTS " + bench.warehouse.dialect().schema(schema));
                }
            }
        }
    }
}
