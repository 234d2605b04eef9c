package io.nificdc.connectors.snowflake;

import static io.nificdc.testkit.destination.DestinationFixture.A;
import static io.nificdc.testkit.destination.DestinationFixture.B;
import static io.nificdc.testkit.destination.DestinationFixture.SCHEMA;
import static io.nificdc.testkit.destination.DestinationFixture.key;
import static io.nificdc.testkit.destination.DestinationFixture.row;
import static io.nificdc.testkit.destination.DestinationFixture.schema;
import static io.nificdc.testkit.destination.DestinationFixture.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.nificdc.api.model.ColumnType;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.snowflake.login.Account;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The stand-in proves something only if it refuses what Snowflake would. */
class StandInStrictnessTest extends StandInTestBase {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            0 | CREATE OR REPLACE TABLE $a (k INT)                                  | does not know
            0 | SELECT list_value(1)                                                | Unknown function
            0 | DELETE FROM $a RETURNING *                                          | syntax error
            0 | SELECT k FROM $a                                                    | not found
            0 | SELECT 1 FROM $A                                                    | does not exist
            0 | ALTER TABLE $a ADD COLUMN c VARCHAR(134217729)                      | Invalid length
            0 | ALTER TABLE $a ADD COLUMN c BINARY(67108865)                        | Invalid length
            0 | ALTER TABLE $a ADD COLUMN `CURRENT_DATE` DATE                       | reserved
            0 | ALTER TABLE $a ALTER COLUMN `bytes` SET DATA TYPE BINARY(8)         | cannot change
            0 | ALTER TABLE $a ALTER COLUMN `text` SET DATA TYPE VARCHAR(8)         | cannot change
            0 | ALTER TABLE $a ALTER COLUMN `k` SET DATA TYPE NUMBER(38,1)          | cannot change
            0 | ALTER TABLE $a RENAME COLUMN `text` TO `bytes`                      | already exists
            0 | UPDATE $a SET `json` = 'true'                                       | cast
            0 | MERGE INTO $a AS t USING $a_LOAD_9_1 AS s ON t.`k` = s.`k` WHEN MATCHED THEN UPDATE SET `text` = s.`text` | Duplicate row
            3 | ALTER TABLE $a ADD COLUMN c INT                                     | ALTER ICEBERG TABLE
            3 | ALTER ICEBERG TABLE $a ALTER COLUMN `k` SET DATA TYPE DECIMAL(20,0) | cannot change
            3 | ALTER ICEBERG TABLE $a ADD COLUMN c TIMESTAMP_TZ(6)                 | for iceberg tables
            3 | ALTER ICEBERG TABLE $a ADD COLUMN c VARCHAR(10)                     | for iceberg tables
            2 | ALTER ICEBERG TABLE $a ADD COLUMN c VARIANT                         | for iceberg tables
            """)
    void refuses(int version, String statement, String words) {
        connect(version);
        bench.published(
                A,
                1,
                schema(
                        key("k"),
                        value("text", ColumnType.TEXT),
                        value("bytes", ColumnType.BINARY),
                        value("json", ColumnType.JSON)),
                row(1, "", null, null),
                row(1, "", null, null));

        assertThatThrownBy(() -> bench.execute(statement))
                .isInstanceOf(SQLException.class)
                .hasMessageContaining(words);
    }

    @Test
    void aTransactionCannotEndBesideARunningStatement() throws Exception {
        connect(0);
        bench.published(A, 1, SCHEMA, row(1, 1));
        String update = bench.named("UPDATE $a SET `v` = 2");
        try (Session holder = bench.warehouse.connect();
                Session session = bench.warehouse.connect()) {
            holder.execute("BEGIN");
            holder.execute(update);
            session.execute(bench.named("DELETE FROM $a_JOURNAL_9_1"));
            FutureTask<Long> blocked = new FutureTask<>(() -> session.execute(update));
            Thread.ofPlatform().start(blocked);

            await().untilAsserted(() -> assertThatThrownBy(() -> session.execute("COMMIT"))
                    .hasMessageContaining("beside a running statement"));

            holder.execute("COMMIT");
            assertThat(blocked.get()).isOne();
        }
    }

    @Test
    void theWarehouseIsBilledUntilItSuspends() throws Exception {
        AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
        standIn.settings.clock = now::get;
        connect(0);

        for (int seconds : List.of(30, 600, 600)) {
            now.updateAndGet(time -> time.plusSeconds(seconds));
            bench.catalog();
        }

        assertThat(standIn.usage().billed()).hasSeconds(30 + 75 + 75);
        assertThat(standIn.wakeUps()).isEqualTo(3);
    }

    @Test
    void ddlCommitsTheOpenTransactionAndLengthsHold() throws Exception {
        connect(0);
        bench.loaded(B, 1, SCHEMA);
        bench.execute("CREATE TABLE IF NOT EXISTS $a (k VARCHAR(1))");

        bench.execute(
                "BEGIN",
                "INSERT INTO $a VALUES ('1')",
                "ALTER TABLE $a ADD COLUMN v INT",
                "BEGIN",
                "INSERT INTO $a VALUES ('2', 2)",
                "ROLLBACK");

        assertThatThrownBy(() -> bench.execute("INSERT INTO $a VALUES ('33', 3)"))
                .hasMessageContaining("too long");
        assertThat(bench.query("SELECT k FROM $a")).containsExactly("1");
    }

    @Test
    void theRestServiceChecksTokensAndTheSizeOfARequest() throws Exception {
        connect(0);
        bench.loaded(A, 1, SCHEMA);
        SnowflakeLogin login = StandInAccount.login(standIn);
        String jwt = login.credential().bearerToken(login.account(), "");
        String channel = "databases/replica/schemas/_NIFI_CDC_STAGING/pipes/%22"
                + bench.table("a_LOAD_9_1").name() + "-STREAMING%22/channels/C";
        String token = standIn.settings.managedToken;

        assertThat(status(login, "GET", "hostname", jwt, "")).isEqualTo(200);
        assertThat(status(
                        login,
                        "GET",
                        "hostname",
                        login.credential()
                                .bearerToken(
                                        new Account("OTHER", login.account().url()), ""),
                        ""))
                .isEqualTo(401);
        assertThat(status(login, "PUT", channel, jwt, "{}")).isEqualTo(401);
        assertThat(status(login, "PUT", channel, token, "{}")).isEqualTo(200);
        assertThat(status(
                        login,
                        "POST",
                        "data/" + channel + "/rows?continuationToken=1_0",
                        token,
                        "\n".repeat(4_000_001)))
                .isEqualTo(413);
    }

    private static int status(SnowflakeLogin login, String method, String path, String token, String body)
            throws Exception {
        try (HttpClient http = HttpClient.newHttpClient()) {
            return http.send(
                            HttpRequest.newBuilder(login.account().url().resolve("/v2/streaming/" + path))
                                    .header("Authorization", "Bearer " + token)
                                    .method(method, HttpRequest.BodyPublishers.ofString(body))
                                    .build(),
                            HttpResponse.BodyHandlers.discarding())
                    .statusCode();
        }
    }
}
