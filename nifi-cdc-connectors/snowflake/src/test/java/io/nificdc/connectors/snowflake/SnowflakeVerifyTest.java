package io.nificdc.connectors.snowflake;

import static io.nificdc.testkit.destination.DestinationFixture.A;
import static io.nificdc.testkit.destination.DestinationFixture.SCHEMA;
import static io.nificdc.testkit.destination.DestinationFixture.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.health.CheckResult;
import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.standin.Settings;
import io.nificdc.standin.StandIn;
import io.nificdc.testkit.destination.DestinationFixture;
import io.nificdc.testkit.destination.StandInRequests;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnowflakeVerifyTest extends StandInTestBase {
    private static List<String> faults(SnowflakeLogin login) {
        try (Warehouse warehouse = iceberg(login)) {
            return warehouse.check().stream()
                    .filter(check -> !check.passed())
                    .map(CheckResult::explanation)
                    .toList();
        }
    }

    private static Warehouse iceberg(SnowflakeLogin login) {
        return StandInAccount.warehouse(login, StorageFormat.ICEBERG, IngestionMethod.AUTOMATIC);
    }

    @BeforeEach
    void allowIceberg() {
        standIn.settings.setIcebergDefaults(3);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ROLE_TO_USER             | GRANT ROLE cdc_writer TO USER CDC
            USAGE_ON_DATABASE        | GRANT USAGE, CREATE SCHEMA ON DATABASE "REPLICA" TO ROLE "CDC_WRITER"

            USAGE_ON_WAREHOUSE       | GRANT USAGE ON WAREHOUSE CDC_MERGES TO ROLE "CDC_WRITER"
            USAGE_ON_EXTERNAL_VOLUME | GRANT USAGE ON EXTERNAL VOLUME LAKE TO ROLE "CDC_WRITER"
            """)
    void namesTheMissingGrantAndWakesNoWarehouse(Settings.Grant grant, String statement) {
        SnowflakeLogin login = StandInAccount.login(standIn);
        standIn.settings.databaseParameters.put("EXTERNAL_VOLUME", "LAKE");
        assertThat(faults(login)).isEmpty();

        standIn.settings.grants.remove(grant);

        assertThat(faults(login)).singleElement().asString().endsWith("Run: " + statement);
        assertThat(standIn.wakeUps()).isZero();
        assertThat(standIn.schemas()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"AUTOMATIC, /rows", "SNOWPIPE_STREAMING_CLASSIC, /write/blobs", "STAGED_FILES, COPY INTO"})
    void verifyLoadsARowByTheChosenMethodAndLeavesNothing(IngestionMethod method, String write) {
        List<String> sent = StandInRequests.recorded(standIn);
        try (Warehouse warehouse = StandInAccount.warehouse(standIn, method, 0)) {
            assertThat(warehouse.verify()).allMatch(CheckResult::passed);
            assertThat(sent).anyMatch(request -> request.contains(write));

            standIn.settings.refusesRestChannels = true;
            standIn.settings.transientDatabase = true;
            standIn.settings.failing.put("COPY INTO", Settings.Failure.DENIED);
            assertThat(warehouse.verify().getLast().passed()).isFalse();

            standIn.settings.grants.remove(Settings.Grant.CREATE_SCHEMA);
            assertThat(warehouse.verify().getLast().explanation())
                    .endsWith("Run: GRANT CREATE SCHEMA ON DATABASE \"REPLICA\" TO ROLE cdc_writer");
        }
        assertThat(standIn.schemas()).isEmpty();
        assertThat(standIn.tables()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "EXTERNAL_VOLUME, '''SNOWFLAKE_MANAGED'''",
        "ICEBERG_VERSION_DEFAULT, 3",
        "STORAGE_SERIALIZATION_POLICY, COMPATIBLE"
    })
    void icebergFailsFastWithoutADefault(String parameter, String value) {
        SnowflakeLogin login = StandInAccount.login(standIn);
        standIn.settings.databaseParameters.remove(parameter);
        String statement = "ALTER DATABASE \"REPLICA\" SET " + parameter + " = " + value;
        bench = new DestinationFixture(iceberg(login));

        assertThat(faults(login)).singleElement().asString().endsWith(statement);
        assertThatThrownBy(bench::installed)
                .isInstanceOf(UnavailableException.class)
                .hasMessageEndingWith(statement);
        assertThat(standIn.tables()).isEmpty();
    }

    @Test
    void explainsOtherMistakes() throws Exception {
        KeyPair stranger = KeyPairGenerator.getInstance("RSA").generateKeyPair();
        String key = Base64.getEncoder().encodeToString(stranger.getPrivate().getEncoded());
        assertThat(faults(StandInAccount.login(standIn, key, Settings.DATABASE)))
                .singleElement()
                .asString()
                .endsWith("ALTER USER CDC SET RSA_PUBLIC_KEY = '"
                        + Base64.getEncoder()
                                .encodeToString(stranger.getPublic().getEncoded()) + "'")
                .doesNotContain(key);
        assertThat(faults(StandInAccount.login(standIn, StandIn.privateKey(), "replica")))
                .containsExactly("Letter case counts: set Destination Database to REPLICA");
        assertThat(faults(StandInAccount.login(standIn, StandIn.privateKey(), "it's\\")))
                .singleElement()
                .asString()
                .contains("does not exist");

        standIn.settings.autoResume = false;
        standIn.settings.databaseParameters.put("DEFAULT_DDL_COLLATION", "en-ci");
        assertThat(faults(StandInAccount.login(standIn)))
                .satisfiesExactly(
                        fault -> assertThat(fault).endsWith("SET AUTO_RESUME = TRUE"),
                        fault -> assertThat(fault).endsWith("SET DEFAULT_DDL_COLLATION = ''"));
    }

    @ParameterizedTest
    @CsvSource({"AUTOMATIC, /rows", "SNOWPIPE_STREAMING_CLASSIC, /write/blobs", "STAGED_FILES, /insertFiles"})
    void forTopicsVerifyLoadsARowAsATopicWould(IngestionMethod method, String write) {
        List<String> sent = StandInRequests.recorded(standIn);
        try (Warehouse warehouse = StandInAccount.warehouse(standIn, method, 0)) {
            assertThat(warehouse.verifyTopics()).allMatch(CheckResult::passed);
            assertThat(sent).anyMatch(request -> request.contains(write));

            standIn.settings.refusesRestChannels = true;
            standIn.settings.defaultRole = "PUBLIC";
            standIn.settings.transientDatabase = method == IngestionMethod.SNOWPIPE_STREAMING_CLASSIC;
            assertThat(warehouse.verifyTopics().getLast().passed()).isFalse();

            standIn.settings.grants.remove(Settings.Grant.CREATE_SCHEMA);
            assertThat(warehouse.verifyTopics()).allMatch(CheckResult::passed);
        }
        assertThat(standIn.schemas()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "CREATE ICEBERG TABLE, Insufficient privileges",
        "MERGE INTO .*TABLE_OWNERS, SELECT and INSERT on it",
        "DROP SCHEMA, 'A row was loaded.* run: DROP SCHEMA IF EXISTS .*_NIFI_CDC_VERIFY_'"
    })
    void verifyNamesWhatElseIsDenied(String statement, String explanation) {
        connect(3);
        bench.published(A, 1, SCHEMA, row(1, 5));
        standIn.settings.failing.put(statement, Settings.Failure.DENIED);

        CheckResult trial = bench.warehouse.verify().getLast();

        assertThat(trial.passed()).isFalse();
        assertThat(trial.explanation()).containsPattern(explanation);
    }

    @Test
    void verifyFailsIfATagMasksTheValueThatItLoaded() {
        standIn.settings.maskedByTag = "VARCHAR";
        try (Warehouse warehouse = StandInAccount.warehouse(standIn, IngestionMethod.AUTOMATIC, 0)) {
            assertThat(List.of(
                            warehouse.verify().getLast(),
                            warehouse.verifyTopics().getLast()))
                    .allMatch(trial -> !trial.passed() && trial.explanation().contains("tags and policies"));
        }
    }
}
