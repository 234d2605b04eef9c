package io.nificdc.connectors.snowflake;

import static io.nificdc.testkit.destination.DestinationFixture.A;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.connectors.sql.mapping.ConnectorSchemas;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.testkit.destination.DestinationContract;
import io.nificdc.testkit.destination.DestinationFixture;
import java.nio.file.Path;
import java.util.List;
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
    private static final List<String> SCHEMAS =
            List.of(A.schema(), ConnectorSchemas.CONTROL, ConnectorSchemas.staging(ConnectorSchemas.CONTROL));

    @Parameter(0)
    IngestionMethod method;

    @Parameter(1)
    StorageFormat format;

    private final SnowflakeLogin account = RealAccount.login();
    private boolean isOurs;

    /** It drops only what it has made itself, so it refuses a database that a connector uses. */
    @Override
    public Warehouse emptyWarehouse(Path unused) throws Exception {
        try (DestinationFixture found = new DestinationFixture(StandInAccount.warehouse(account, format, method));
                Session session = account.connect()) {
            CheckResult.requireAll(found.destination.check());
            for (String schema : SCHEMAS) {
                assertThatThrownBy(
                                () -> session.execute("DESCRIBE TABLE "
                                        + found.warehouse.dialect().table(new TableId(schema, "NONE"))),
                                "SNOWFLAKE_TEST_DATABASE must have no schema %s. If an earlier test left it, drop it",
                                schema)
                        .hasMessageContaining("Schema '");
            }
        }
        isOurs = true;
        return StandInAccount.warehouse(account, format, method);
    }

    @AfterEach
    @Override
    public void close() throws Exception {
        super.close();
        if (isOurs) {
            try (Session session = account.connect()) {
                for (String schema : SCHEMAS) {
                    session.execute(
                            "DROP SCHEMA IF EXISTS " + bench.warehouse.dialect().schema(schema));
                }
            }
        }
    }

    @Override
    public String hexFunction() {
        return "HEX_ENCODE";
    }
}
