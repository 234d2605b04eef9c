package io.nificdc.connectors.snowflake;

import static io.nificdc.testkit.destination.DestinationFixture.A;
import static io.nificdc.testkit.destination.DestinationFixture.SCHEMA;
import static io.nificdc.testkit.destination.DestinationFixture.key;
import static io.nificdc.testkit.destination.DestinationFixture.row;
import static io.nificdc.testkit.destination.DestinationFixture.schema;
import static io.nificdc.testkit.destination.DestinationFixture.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.api.destination.Merge;
import io.nificdc.api.error.TableException;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.model.Timeline;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.standin.Settings;
import io.nificdc.standin.StandIn;
import io.nificdc.testkit.destination.DestinationFixture;
import io.nificdc.testkit.destination.StandInRequests;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What users build on destination tables survives every change to them. */
class SnowflakeTablesTest extends StandInTestBase {
    private static final String HIDE = "GOV.POLICIES.HIDE";
    private static final TableSchema LOBS =
            schema(key("k"), value("text", ColumnType.TEXT), value("bytes", ColumnType.BINARY));

    private void mask(String column, String policy, String type, boolean fromConnectorToo) throws SQLException {
        standIn.settings.maskingPolicies.put(policy, new Settings.MaskingPolicy(type, fromConnectorToo));
        bench.alter("ALTER COLUMN `" + column + "` SET MASKING POLICY " + policy);
    }

    private String policyOf(String column) throws SQLException {
        return bench.columns(A).get(column).maskingPolicy();
    }

    private void assertHeld(Generation generation, String... words) {
        assertThatThrownBy(() -> bench.publish(generation))
                .isInstanceOfSatisfying(
                        TableException.class,
                        trouble -> assertThat(trouble.isHold())
                                .as(trouble.reason())
                                .isTrue())
                .hasMessageContainingAll(words);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void aColumnThatReplacesAnotherGetsItsPolicyBeforeAnyData(int version) throws Exception {
        connect(version);
        bench.published(A, 1, SCHEMA, row(1, 10));
        mask("v", HIDE, "NUMBER", false);
        String identity = standIn.tables().get(A);
        List<String> sent = StandInRequests.recorded(standIn);

        bench.published(A, 2, schema(key("k"), value("v", ColumnType.decimal(5, 1))), row(1, new BigDecimal("10.5")));
        bench.published(A, 3, schema(key("k"), value("renamed")), row(1, 11));
        bench.published(A, 4, schema(key("k")), row(1));
        bench.published(A, 5, schema(key("k"), value("renamed"), value("plain")), row(1, 12, 13));

        assertThat(Stream.of("v__SNOWFLAKE_DELETED", "v__SNOWFLAKE_DELETED_2", "renamed__SNOWFLAKE_DELETED", "renamed"))
                .allSatisfy(column -> assertThat(policyOf(column)).isEqualTo(HIDE));
        assertThat(policyOf("plain")).isNull();
        assertThat(sent.stream()
                        .filter(sql -> sql.contains("SET MASKING") || sql.startsWith(bench.named("MERGE INTO $a")))
                        .findFirst()
                        .orElseThrow())
                .contains("SET MASKING");
        assertThat(standIn.tables())
                .as("streams and grants hang on the table itself")
                .containsEntry(A, identity);
    }

    @Test
    void withoutTheRightOrWithAPolicyForAnotherTypeTheTableWaitsUnchanged() throws Exception {
        connect(0);
        bench.published(A, 1, SCHEMA, row(1, 10));
        mask("v", HIDE, "NUMBER", false);
        Generation next = bench.loaded(A, 2, schema(key("k"), value("v", ColumnType.TEXT)), row(1, "secret"));

        standIn.settings.grants.remove(Settings.Grant.APPLY_MASKING_POLICY);
        assertHeld(next, HIDE, "APPLY", "not authorized");
        standIn.settings.grants.add(Settings.Grant.APPLY_MASKING_POLICY);
        assertHeld(next, "ALTER COLUMN \"v__SNOWFLAKE_NEW\" SET MASKING POLICY", "does not match");
        assertThat(bench.query("SELECT `v`, `v__SNOWFLAKE_NEW` FROM $a")).containsExactly("10 null");

        mask("v__SNOWFLAKE_NEW", HIDE + "_TEXT", "VARCHAR", false);
        bench.publish(next);

        assertThat(policyOf("v")).isEqualTo(HIDE + "_TEXT");
        assertThat(bench.query("SELECT `v`, `v__SNOWFLAKE_DELETED` FROM $a")).containsExactly("secret 10");
    }

    @Test
    void aTagOrAnUnclearRenameIsLeftToTheUser() throws Exception {
        connect(0);
        bench.published(A, 1, SCHEMA, row(1, 10));
        bench.alter("ALTER COLUMN `v` SET TAG GOV.TAGS.PII = 'yes'");
        Generation retyped = bench.loaded(A, 2, schema(key("k"), value("v", ColumnType.TEXT)), row(1, "secret"));

        assertHeld(retyped, "SET TAG \"GOV\".\"TAGS\".\"PII\"");
        bench.alter("ALTER COLUMN `v__SNOWFLAKE_NEW` SET TAG GOV.TAGS.PII = 'yes'");
        bench.publish(retyped);

        Generation renamed = bench.loaded(A, 3, schema(key("k"), value("x"), value("y")), row(1, 2, 3));
        assertHeld(renamed, "x may be a new name for one of v");
        bench.alter("RENAME COLUMN `x__SNOWFLAKE_NEW` TO `x`");
        assertHeld(renamed, "y");
        bench.alter("ALTER COLUMN `y__SNOWFLAKE_NEW` SET TAG GOV.TAGS.PII = 'yes'");
        bench.publish(renamed);

        assertThat(bench.query("SELECT `x`, `y` FROM $a")).containsExactly("2 3");
    }

    @Test
    void aPolicyThatMasksTheConnectorTooNeverLeavesStaleOrRepeatedRows() throws Exception {
        connect(0);
        bench.published(A, 1, SCHEMA, row(1, 10));
        mask("v", HIDE, "NUMBER", true);
        Generation a = bench.published(A, 2, SCHEMA, row(1, null));
        assertThat(bench.query("SELECT `v` FROM $a")).containsExactly("null");

        mask("k", HIDE, "NUMBER", true);
        bench.journal(a, SCHEMA, row(7, 0, false, 1, 11));

        assertThatThrownBy(() -> bench.merge(7, Merge.Step.journal(a, 5))).hasMessageContaining("hides rows");
        assertHeld(bench.loaded(A, 3, SCHEMA, row(1, 11)), "hides rows");
        assertThat(bench.query("SELECT `k`, _SNOWFLAKE_DELETED FROM $a")).containsExactly("1 false");
    }

    @Test
    void aTagThatMasksTheJournalHoldsTheTableBeforeAnyMaskIsCopied() throws Exception {
        connect(0);
        Generation a = bench.loaded(A, 1, LOBS, row(1, "secret", null));

        standIn.settings.maskedByTag = "VARCHAR";
        assertHeld(a, "from a tag");
        standIn.settings.maskedByTag = "";
        bench.publish(a);

        assertThat(bench.query("SELECT `k`, `text` FROM $a")).containsExactly("1 secret");
    }

    @Test
    void aTagThatComesLaterIsNoticedWithinTheHour() {
        connect(0);
        Generation a = bench.published(A, 1, LOBS, row(1, "secret", null));
        IntFunction<Merge> inHour = hour -> new Merge(
                DestinationFixture.INSTALLATION,
                hour,
                new Position(
                        Timeline.of("t"),
                        5 + hour,
                        "log",
                        0,
                        Duration.ofHours(hour).toMillis(),
                        ""),
                List.of(Merge.Step.journal(a, 4 + hour)));
        bench.destination.merges().commit(inHour.apply(1));
        standIn.settings.maskedByTag = "VARCHAR";

        assertThatThrownBy(() -> bench.destination.merges().commit(inHour.apply(2)))
                .isInstanceOf(TableException.class)
                .hasMessageContaining("from a tag");
    }

    @Test
    void aNewColumnInThePlaceOfAMaskedOneMayBeThatOneRenamed() throws Exception {
        connect(0);
        bench.published(A, 1, SCHEMA, row(1, 10));
        mask("v", HIDE, "NUMBER", false);

        assertHeld(
                bench.loaded(A, 2, schema(key("k"), value("old"), value("v")), row(1, 10, null)),
                "old may be a new name for one of v");
    }

    @Test
    void aPublishThatBreaksDownIsHeldAndItsColumnsAreReplacedOnlyOnce() throws Exception {
        connect(3);
        bench.published(A, 1, schema(key("k"), key("v")), row(1, 10), row(1, 11));
        Generation next =
                bench.loaded(A, 2, schema(key("k"), value("v", ColumnType.decimal(19, 0))), row(1, BigDecimal.TEN));
        StandInRequests.once(standIn, bench.named("MERGE INTO $a"), request -> StandIn.Fault.FAILS);

        assertHeld(next, "an incident");
        bench.publish(next);

        assertThat(bench.columns(A)).containsKey("v__SNOWFLAKE_DELETED").doesNotContainKey("v__SNOWFLAKE_DELETED_2");
        assertThat(bench.query("SELECT `k`, `v` FROM $a")).containsExactly("1 10");
    }

    /** Leaves a table as a connector with narrower columns would have. */
    private Generation narrowTable() throws SQLException {
        connect(0);
        Generation a = bench.published(A, 1, LOBS, row(1, "x", new byte[] {1}));
        bench.alter(
                "DROP COLUMN `text`",
                "DROP COLUMN `bytes`",
                "ADD COLUMN `text` VARCHAR(2)",
                "ADD COLUMN `bytes` BINARY(2)");
        bench.execute("UPDATE $a SET `text` = 'ab', `bytes` = CAST('ab' AS BINARY)");
        connect(0);
        bench.journal(a, LOBS, row(7, 0, false, 2, "long", new byte[] {1, 2, 3}));
        return a;
    }

    @ParameterizedTest
    @ValueSource(strings = {"nowhere", "ADD COLUMN", "SET \"bytes__SNOWFLAKE_NEW\"", "RENAME COLUMN \"bytes\""})
    void narrowColumnsAreWidenedWithoutASnapshotEvenIfThatIsInterrupted(String interruptedAt) throws Exception {
        Generation a = narrowTable();
        String identity = standIn.tables().get(A);
        AtomicBoolean interrupted = StandInRequests.once(standIn, interruptedAt, request -> StandIn.Fault.FAILS);
        if (!interruptedAt.equals("nowhere")) {
            assertThatThrownBy(() -> bench.merge(7, Merge.Step.journal(a, 5))).isInstanceOf(UnavailableException.class);
            assertThat(interrupted).isTrue();
        }

        bench.merge(7, Merge.Step.journal(a, 5));

        assertThat(bench.columns(A).get("text").type()).isEqualTo("VARCHAR(134217728)");
        assertThat(bench.columns(A).get("bytes").type()).isEqualTo("BINARY(67108864)");
        assertThat(bench.query("SELECT `text`, HEX_ENCODE(`bytes`) FROM $a ORDER BY `k`"))
                .containsExactly("ab 6162", "long 010203");
        assertThat(standIn.tables()).containsEntry(A, identity);
    }

    @Test
    void aMaskedBinaryColumnIsFilledFromTheSourceRatherThanCopied() throws Exception {
        Generation a = narrowTable();
        mask("bytes", HIDE, "BINARY", true);

        assertThatThrownBy(() -> bench.merge(7, Merge.Step.journal(a, 5)))
                .isInstanceOfSatisfying(
                        TableException.class,
                        trouble -> assertThat(trouble.needsSnapshot()).isTrue());
        bench.published(A, 2, LOBS, row(1, "ab", new byte[] {1, 2, 3}));

        assertThat(policyOf("bytes")).isEqualTo(HIDE);
        assertThat(bench.query("SELECT HEX_ENCODE(`bytes`) FROM $a")).containsExactly("010203");
    }

    @Test
    void aCollationThatNewJournalsTakeFailsTheTable() {
        connect(0);
        TableSchema schema = schema(new Column("k", ColumnType.TEXT, true));
        bench.published(A, 1, schema);
        standIn.settings.databaseParameters.put("DEFAULT_DDL_COLLATION", "en-ci");

        assertThatThrownBy(() -> bench.published(A, 2, schema, row("a"), row("A")))
                .hasMessageContaining("has a collation");
    }

    @Test
    void noJournalOrLoadTableIsInASchemaOfTheUsers() throws Exception {
        connect(0);
        bench.published(A, 1, SCHEMA, row(1, 1));
        bench.loaded(new TableId("other", "a"), 1, SCHEMA, row(2, 2));

        assertThat(standIn.tables().keySet())
                .filteredOn(table -> !table.schema().startsWith("_NIFI_CDC"))
                .containsExactly(A);
        assertThat(bench.query("SELECT `k` FROM $a_LOAD_9_1")).containsExactly("1");
    }

    @Test
    void thoseOfTheFirstFormatMoveThereWithTheirRows() throws Exception {
        connect(0);
        Generation a = bench.loaded(A, 1, SCHEMA, row(1, 1));
        bench.journal(a, SCHEMA, row(6, 0, false, 2, 2));
        Dialect dialect = bench.warehouse.dialect();
        for (String name : List.of("a_LOAD_9_1", "a_JOURNAL_9_1")) {
            bench.execute("ALTER TABLE $" + name + " RENAME TO " + dialect.table(new TableId("shop", name)));
        }
        bench.execute(
                "DROP SCHEMA IF EXISTS " + dialect.schema("_NIFI_CDC_STAGING"),
                "UPDATE " + dialect.table(new TableId("_NIFI_CDC", "INSTALLATION")) + " SET FORMAT_VERSION = 1");

        DestinationFixture upgraded = new DestinationFixture(bench.warehouse);
        assertThat(upgraded.destination.control().isAbandoned()).isFalse();
        upgraded.merge(7, Merge.Step.snapshot(a, 0, 1));

        assertThat(bench.query("SELECT `k` FROM $a ORDER BY 1")).containsExactly("1", "2");
        assertThat(standIn.tables().keySet())
                .filteredOn(table -> table.schema().equals("shop"))
                .containsExactly(A);
    }
}
