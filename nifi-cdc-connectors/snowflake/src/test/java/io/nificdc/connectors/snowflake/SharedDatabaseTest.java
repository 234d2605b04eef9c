package io.nificdc.connectors.snowflake;

import static io.nificdc.testkit.destination.DestinationFixture.A;
import static io.nificdc.testkit.destination.DestinationFixture.B;
import static io.nificdc.testkit.destination.DestinationFixture.INSTALLATION;
import static io.nificdc.testkit.destination.DestinationFixture.SCHEMA;
import static io.nificdc.testkit.destination.DestinationFixture.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.nificdc.api.destination.Merge;
import io.nificdc.api.destination.PurgeRequest;
import io.nificdc.api.error.TableException;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.standin.Settings;
import io.nificdc.testkit.destination.DestinationFixture;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several connectors, and the users' readers, in one database. */
@Tag("essential")
class SharedDatabaseTest extends StandInTestBase {
    private static final String HAND_OVER = "hand the name over: ";

    private DestinationFixture second;

    @BeforeEach
    void connectBoth() {
        connect(0);
        second = new DestinationFixture(StandInAccount.warehouse(standIn, 8, "_NIFI_CDC_EU")).installed();
    }

    @AfterEach
    void closeSecond() {
        second.close();
    }

    @Test
    void eachConnectorKeepsItsOwnRecords() throws Exception {
        Generation a = bench.published(A, 1, SCHEMA, row(1, 10));
        Generation b = second.published(B, 1, SCHEMA, row(1, 20));
        second.journal(b, SCHEMA, row(9, 0, false, 1, 21));
        second.merge(9, Merge.Step.journal(b, 5));

        assertThat(bench.catalog().watermarks()).isEqualTo(Map.of(a, 5L));
        assertThat(second.catalog().watermarks()).isEqualTo(Map.of(b, 9L));
        assertThat(bench.query("SELECT `v` FROM $a UNION ALL SELECT `v` FROM $b"))
                .containsExactlyInAnyOrder("10", "21");
        assertThat(standIn.schemas())
                .containsOnlyKeys("shop", "_NIFI_CDC", "_NIFI_CDC_STAGING", "_NIFI_CDC_EU", "_NIFI_CDC_EU_STAGING");
    }

    private String assertRefused() {
        String message = catchThrowableOfType(TableException.class, () -> second.loaded(A, 1, SCHEMA))
                .reason();
        assertThat(message).contains("belongs to the connector whose Control Schema is _NIFI_CDC.");
        return message;
    }

    @Test
    void aNameIsTakenBeforeItsTableExistsAndAfterItIsDroppedAndCannotBeAdopted() throws Exception {
        Generation a = bench.loaded(A, 1, SCHEMA, row(1, 10));
        assertRefused();

        bench.publish(a);
        second.destination.adoption().orElseThrow().own(a, ReplicationSpec.of(SCHEMA));
        assertRefused();
        assertThat(second.destination.tables().ownedTables()).isEmpty();

        bench.execute("DROP TABLE IF EXISTS $a");
        assertRefused();
    }

    @Test
    void aNameThatIsHandedOverIsLeftAloneByItsOldOwner() throws Exception {
        bench.destination.staging().dropGeneration(bench.published(A, 1, SCHEMA, row(1, 10)));
        bench.execute("DROP TABLE IF EXISTS $a", StringUtils.substringAfter(assertRefused(), HAND_OVER));
        second.published(A, 1, SCHEMA, row(1, 20));

        connect(0);
        bench.destination.admin().purge(new PurgeRequest(INSTALLATION, A, List.of("v"), List.of(), true));

        assertThatThrownBy(() -> bench.loaded(A, 2, SCHEMA)).hasMessageContaining("Control Schema is _NIFI_CDC_EU");
        assertThat(second.query("SELECT `v` FROM $a")).containsExactly("20");
    }

    @Test
    void aPurgeLeavesAnotherConnectorsTableThatIsNamedLikeAnArchive() throws Exception {
        bench.published(A, 1, SCHEMA, row(1, 10));
        second.published(second.table("a_ARCHIVE_2023"), 1, SCHEMA, row(1, 20));
        bench.execute("UPDATE $a_ARCHIVE_2023 SET _SNOWFLAKE_DELETED = TRUE");

        bench.destination.admin().purge(new PurgeRequest(INSTALLATION, A, List.of("v"), List.of(), true));
        second.destination.admin().archive(new Generation(A, 9, 1), Instant.ofEpochSecond(7));

        assertThat(second.query("SELECT `v` FROM $a_ARCHIVE_2023")).containsExactly("20");
        assertThat(second.columns(second.table("a_ARCHIVE_7"))).isEmpty();
    }

    @Test
    void aRegistryThatWasDroppedGetsTheTablesOfAllConnectorsAgain() throws Exception {
        second.published(A, 1, SCHEMA, row(1, 10));
        bench.execute("DROP SCHEMA IF EXISTS REPLICA._NIFI_CDC");
        connect(0);

        assertThatThrownBy(() -> bench.loaded(A, 1, SCHEMA)).hasMessageContaining("Control Schema is _NIFI_CDC_EU");
    }

    @Test
    void tablesFromBeforeTheRegistryAreRegisteredToo() throws Exception {
        bench.published(A, 1, SCHEMA, row(1, 10));
        bench.execute("DROP TABLE IF EXISTS REPLICA._NIFI_CDC.TABLE_OWNERS", "DROP TABLE IF EXISTS $a");

        assertRefused();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void futureGrantsReachTheTablesAndNotTheJournals(boolean ownership) {
        standIn.settings.futureGrantsAreOwnership = ownership;
        standIn.settings.rolesWithFutureGrants.add("ANALYST");

        bench.published(A, 1, SCHEMA, row(1, 10));

        assertThat(standIn.schemas())
                .containsEntry("shop", Set.of("ANALYST"))
                .containsEntry("_NIFI_CDC_STAGING", Set.of());
    }

    @Test
    void noJournalIsCreatedWhileSuchAGrantCannotBeRevoked() throws Exception {
        standIn.settings.rolesWithFutureGrants.add("ANALYST");
        standIn.settings.failing.put("^REVOKE", Settings.Failure.DENIED);

        String message = catchThrowableOfType(UnavailableException.class, () -> bench.loaded(A, 1, SCHEMA))
                .getMessage();
        assertThat(standIn.tables().keySet()).noneMatch(table -> table.name().contains("JOURNAL"));

        standIn.settings.failing.clear();
        bench.execute(StringUtils.substringAfter(message, "run: "));
        assertThat(standIn.schemas()).containsEntry("_NIFI_CDC_STAGING", Set.of());
    }
}
