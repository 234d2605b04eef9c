package io.nificdc.testkit.destination;

import static io.nificdc.testkit.destination.DestinationFixture.A;
import static io.nificdc.testkit.destination.DestinationFixture.B;
import static io.nificdc.testkit.destination.DestinationFixture.INSTALLATION;
import static io.nificdc.testkit.destination.DestinationFixture.SCHEMA;
import static io.nificdc.testkit.destination.DestinationFixture.at;
import static io.nificdc.testkit.destination.DestinationFixture.batch;
import static io.nificdc.testkit.destination.DestinationFixture.key;
import static io.nificdc.testkit.destination.DestinationFixture.row;
import static io.nificdc.testkit.destination.DestinationFixture.schema;
import static io.nificdc.testkit.destination.DestinationFixture.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.api.destination.BulkStaging;
import io.nificdc.api.destination.ControlState;
import io.nificdc.api.destination.DeleteRule;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.destination.PendingWrite;
import io.nificdc.api.destination.PurgeRequest;
import io.nificdc.api.destination.StagingTable;
import io.nificdc.api.error.TableException;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every destination must do, by every way of loading and in every table format. */
@Tag("integration")
public abstract class DestinationContract {
    /** It holds what means something in SQL, in a URL or to a loader. */
    public static final TableId AWKWARD = new TableId("shop", "Größe's \"x\"; a.b/c?d%20+\\");

    private static final String ROWS =
            "SELECT `k`, `v`, CAST(_SNOWFLAKE_DELETED AS VARCHAR), CAST(_SNOWFLAKE_UPDATED_AT > _SNOWFLAKE_INSERTED_AT AS VARCHAR) FROM $a ORDER BY 1";

    public DestinationFixture bench;

    /** One that holds nothing. */
    public abstract Warehouse emptyWarehouse(Path folder) throws Exception;

    /** The SQL function that prints a binary value in hex. */
    public abstract String hexFunction();

    @BeforeEach
    public void open(@TempDir Path folder) throws Exception {
        bench = new DestinationFixture(emptyWarehouse(folder)).installed();
    }

    @AfterEach
    public void close() throws Exception {
        if (bench != null) {
            bench.close();
        }
    }

    @Test
    void theNewestChangeWinsWhateverTheOrderAndADeleteKeepsItsValues() throws Exception {
        assertThat(bench.destination.check()).isNotEmpty().allMatch(CheckResult::passed);
        Generation a = bench.published(A, 1, SCHEMA, row(1, 10), row(2, 20));
        bench.journal(
                a,
                SCHEMA,
                row(7, 1, false, 1, 13),
                row(7, 0, false, 1, 12),
                row(6, 5, false, 1, 11),
                row(7, 1, false, 1, 13),
                row(8, 0, true, 2, 21),
                row(11, 0, false, 3, 30));

        assertThat(bench.merge(10, Merge.Step.journal(a, 5))).contains(List.of(new Merge.Result(A, false, 2, 1)));

        assertThat(bench.query(ROWS)).containsExactly("1 13 false true", "2 21 true true");
    }

    @Test
    void hardDeletesAndPurgesLeaveNoMergedChangeInTheJournal() throws Exception {
        Generation a = bench.published(A, 1, SCHEMA, row(1, 10), row(2, 20));
        bench.journal(a, SCHEMA, row(6, 0, true, 1, 10), row(7, 0, true, 2, 20), row(11, 0, false, 3, 30));

        bench.merge(6, Merge.Step.journal(a, 5));
        bench.destination.admin().purge(new PurgeRequest(INSTALLATION, A, List.of(), List.of(), true));
        assertThat(bench.query("SELECT `k` FROM $a_JOURNAL_9_1 ORDER BY 1")).containsExactly("2", "3");

        bench.merge(
                10,
                Merge.Step.journal(a, 6)
                        .deleting(new DeleteRule(DeleteRule.Strategy.HARD, DeleteRule.OnTruncate.DELETE_ROWS)));
        assertThat(bench.query("SELECT `k` FROM $a_JOURNAL_9_1")).containsExactly("3");
        assertThat(bench.query("SELECT `k` FROM $a")).isEmpty();
    }

    @Test
    void manyTablesArePreparedTogetherExceptThoseThatNeedAReason() throws Exception {
        bench.published(B, 1, SCHEMA);
        bench.execute("CREATE TABLE IF NOT EXISTS $mine (k INT)");
        List<Generation> fine = Stream.of("a", "c", "d")
                .map(name -> new Generation(bench.table(name), 9, 1))
                .toList();
        Map<Generation, ReplicationSpec> specs = new LinkedHashMap<>();
        Stream.concat(Stream.of(new Generation(bench.table("mine"), 9, 1)), fine.stream())
                .forEach(generation -> specs.put(generation, ReplicationSpec.of(SCHEMA)));
        BulkStaging bulk = bench.destination.bulkStaging().orElseThrow();

        assertThat(bulk.prepare(specs)).containsExactlyInAnyOrderElementsOf(fine);
        assertThat(bulk.prepare(specs)).as("repeated").containsExactlyInAnyOrderElementsOf(fine);
        assertThat(bench.merge(
                                9,
                                fine.stream()
                                        .map(generation -> Merge.Step.snapshot(generation, 0, 0))
                                        .toArray(Merge.Step[]::new))
                        .orElseThrow())
                .hasSize(3);
        assertThat(bulk.dropLoadTables(fine)).containsExactlyInAnyOrderElementsOf(fine);

        assertThat(bench.catalog().watermarks()).hasSize(4);
        assertThat(bench.query("SELECT count(*) FROM "
                        + bench.warehouse.dialect().table(new TableId("_NIFI_CDC", "GENERATIONS"))))
                .containsExactly("4");
        assertThat(bench.columns(bench.table("c_LOAD_9_1"))).isEmpty();
        assertThat(bench.columns(bench.table("b_LOAD_9_1"))).isNotEmpty();
    }

    @Test
    void everyValueArrivesExactlyThroughSnapshotAndJournal() throws Exception {
        Map<ColumnType, List<Object>> samples = SampleValues.ofEveryType();
        TableSchema schema = new TableSchema(Stream.concat(
                        Stream.of(key("k")), samples.keySet().stream().map(type -> value("a " + type, type)))
                .toList());
        List<List<Object>> rows = IntStream.range(0, 7)
                .mapToObj(k -> Stream.concat(
                                Stream.of(k),
                                samples.values().stream().map(values -> k < values.size() ? values.get(k) : null))
                        .toList())
                .toList();

        bench.published(A, 1, schema, rows.toArray(List<?>[]::new));
        Generation b = bench.published(B, 1, schema);
        bench.journal(
                b,
                schema,
                rows.stream()
                        .map(row -> Stream.concat(row(7, 0, false).stream(), row.stream())
                                .toList())
                        .toArray(List<?>[]::new));
        bench.merge(10, Merge.Step.journal(b, 5));
        bench.published(A, 2, schema, rows.toArray(List<?>[]::new));

        try (Session session = bench.warehouse.connect()) {
            for (Map.Entry<ColumnType, List<Object>> sample : samples.entrySet()) {
                for (String table : List.of("$a", "$b")) {
                    List<Object> found = session.query(
                            bench.named("SELECT " + printed(sample.getKey()) + " FROM " + table + " ORDER BY `k`"),
                            row -> SampleValues.parsed(sample.getKey(), row.getString(1)));
                    assertThat(found)
                            .as("%s in %s", sample.getKey(), table)
                            .isEqualTo(IntStream.range(0, rows.size())
                                    .mapToObj(k -> k < sample.getValue().size()
                                            ? SampleValues.comparable(
                                                    sample.getKey(),
                                                    sample.getValue().get(k))
                                            : null)
                                    .toList());
                }
            }
        }
        assertThat(bench.query("SELECT count(*) FROM $a WHERE _SNOWFLAKE_UPDATED_AT > _SNOWFLAKE_INSERTED_AT"))
                .as("rows that were touched again")
                .containsExactly("0");
    }

    /** Snowflake rounds a double that it casts to text, and not one that it returns. */
    private String printed(ColumnType type) {
        String column = Quotes.name("a " + type);
        return switch (type.kind()) {
            case DOUBLE -> column;
            case BINARY -> hexFunction() + "(" + column + ")";
            case JSON -> hasVariant() ? "TO_JSON(" + column + ")" : "CAST(" + column + " AS VARCHAR)";
            default -> "CAST(" + column + " AS VARCHAR)";
        };
    }

    @Test
    void keysOfEveryTypeFindTheirRowsUnderAwkwardNames() throws Exception {
        TableSchema schema = new TableSchema(Stream.of(
                        ColumnType.TEXT,
                        ColumnType.BINARY,
                        ColumnType.decimal(20, 2),
                        ColumnType.DOUBLE,
                        ColumnType.DATE,
                        ColumnType.TIME,
                        ColumnType.DATETIME,
                        ColumnType.INSTANT)
                .map(type -> new Column("it's \"" + type + "\" ?", type, true))
                .toList());
        Function<String, List<Object>> keyed = text -> row(
                text,
                new byte[] {'\\', -1},
                new BigDecimal("-0.01"),
                0.1 + 0.2,
                LocalDate.of(1000, 1, 1),
                LocalTime.parse("01:02:03.000004"),
                LocalDateTime.parse("2030-01-01T00:00:00.000001"),
                Instant.parse("2030-01-01T00:00:00.000001Z"));
        Generation table =
                bench.published(AWKWARD, 1, schema, keyed.apply("a'\\"), keyed.apply("A'\\"), keyed.apply("a'\\ "));

        bench.journal(
                table,
                schema,
                Stream.concat(row(7, 0, true).stream(), keyed.apply("a'\\").stream())
                        .toList());

        assertThat(bench.merge(10, Merge.Step.journal(table, 5)))
                .contains(List.of(new Merge.Result(AWKWARD, false, 1, 2)));
    }

    @Test
    void aSecondSnapshotTouchesOnlyRowsThatDiffer() throws Exception {
        bench.published(A, 1, SCHEMA, row(1, 10), row(2, 20), row(3, 30), row(3, 30));

        bench.published(A, 2, SCHEMA, row(1, 10), row(1, 10), row(2, 21), row(4, 40), row(4, 40));

        assertThat(bench.query(ROWS))
                .containsExactly("1 10 false false", "2 21 false true", "3 30 true true", "4 40 false false");
    }

    @Test
    void droppedColumnsAreKeptAndUsersColumnsLeftAlone() throws Exception {
        bench.published(A, 1, SCHEMA, row(1, 10));
        bench.alter("ADD COLUMN mine INT");
        bench.execute("UPDATE $a SET mine = 7");

        bench.published(A, 2, schema(key("k")), row(1));
        bench.published(A, 3, SCHEMA, row(1, 11));
        bench.published(A, 4, schema(key("k")), row(1));

        assertThat(bench.query("SELECT `k`, `v__SNOWFLAKE_DELETED`, `v__SNOWFLAKE_DELETED_2`, mine FROM $a"))
                .containsExactly("1 10 11 7");
    }

    @Test
    void aWiderTypeIsTakenInPlaceAndAnyOtherKeepsTheOldColumn() throws Exception {
        bench.published(
                A,
                1,
                schema(
                        key("k"),
                        value("i", ColumnType.INT),
                        value("d", ColumnType.decimal(5, 2)),
                        value("n", ColumnType.INT),
                        value("t", ColumnType.INT)),
                row(1, 10, new BigDecimal("1.50"), 3, 4));

        bench.published(
                A,
                2,
                schema(
                        key("k"),
                        value("i"),
                        value("d", ColumnType.decimal(9, 2)),
                        value("n", ColumnType.decimal(9, 0)),
                        value("t", ColumnType.TEXT)),
                row(1, 1L << 40, new BigDecimal("1234567.89"), new BigDecimal("999999999"), "four"));

        assertThat(bench.columns(A).keySet())
                .filteredOn(name -> !name.startsWith("_"))
                .containsExactlyInAnyOrder("k", "i", "d", "n", "t", "n__SNOWFLAKE_DELETED", "t__SNOWFLAKE_DELETED");
        assertThat(
                        bench.query(
                                "SELECT `i`, CAST(`d` AS VARCHAR), `n`, `t`, `n__SNOWFLAKE_DELETED`, `t__SNOWFLAKE_DELETED` FROM $a"))
                .containsExactly("1099511627776 1234567.89 999999999 four 3 4");
    }

    @Test
    void aNarrowerKeyLeavesOneLiveRowPerKey() throws Exception {
        bench.published(A, 1, schema(key("k"), key("v")), row(1, 10), row(1, 11), row(2, 20));

        bench.published(A, 2, SCHEMA, row(1, 11), row(2, 20));

        assertThat(bench.query("SELECT `k`, `v` FROM $a WHERE NOT _SNOWFLAKE_DELETED ORDER BY 1"))
                .containsExactly("1 11", "2 20");
    }

    @Test
    void aMergeThatLostTheRaceOrIsForeignOrGoesBackIsRefused() {
        List<Merge.Step> steps = List.of(Merge.Step.journal(bench.published(A, 1, SCHEMA, row(1, 10)), 5));

        assertThat(bench.destination.merges().commit(new Merge(INSTALLATION, 0, at(9), steps)))
                .isEmpty();
        assertThat(bench.destination.merges().commit(new Merge("theirs", 1, at(9), steps)))
                .isEmpty();
        assertThat(bench.destination.merges().commit(new Merge(INSTALLATION, 1, at(4), steps)))
                .isEmpty();
        assertThat(bench.catalog().watermarks()).containsValue(5L).hasSize(1);
    }

    @Test
    void troubleWithOneTableRollsAllBackEvenAfterDdlAndNamesIt() throws Exception {
        Generation a = bench.published(A, 1, SCHEMA, row(1, 10));
        Generation b = bench.published(B, 1, SCHEMA, row(1, 10));
        Generation c = bench.loaded(new TableId("shop", "c"), 1, SCHEMA, row(1, 10));
        bench.journal(b, SCHEMA, row(7, 0, false, 1, 11));
        bench.journal(a, SCHEMA, row(7, 0, false, 1, 11));
        bench.alter("DROP COLUMN `v`");

        assertThatThrownBy(() -> bench.merge(
                        10, Merge.Step.snapshot(c, 0, 1), Merge.Step.journal(b, 5), Merge.Step.journal(a, 5)))
                .isInstanceOfSatisfying(TableException.class, trouble -> {
                    assertThat(trouble.table()).isEqualTo(A);
                    assertThat(trouble.needsSnapshot()).isTrue();
                });

        assertThat(bench.query("SELECT `v` FROM $b")).containsExactly("10");
        assertThat(bench.catalog().watermark()).isEqualTo(5);
        assertThat(bench.merge(10, Merge.Step.snapshot(c, 0, 1)))
                .contains(List.of(new Merge.Result(c.table(), true, 0, 1)));
    }

    @Test
    void aTableOfTheUsersIsNeverOverwrittenEvenIfItComesLate() throws Exception {
        Generation late = bench.loaded(B, 1, SCHEMA);
        bench.execute(
                "CREATE TABLE IF NOT EXISTS $a (k INT)",
                "CREATE TABLE IF NOT EXISTS $b (k INT)",
                "INSERT INTO $b VALUES (42)");

        assertThatThrownBy(() -> bench.loaded(A, 1, SCHEMA))
                .isInstanceOf(TableException.class)
                .hasMessageContaining("did not create");
        assertThatThrownBy(() -> bench.publish(late))
                .isInstanceOf(TableException.class)
                .hasMessageContaining("did not create");
        assertThat(bench.query("SELECT * FROM $b")).containsExactly("42");
        assertThatThrownBy(() -> bench.loaded(AWKWARD, 1, schema(key("k"), value("_SNOWFLAKE_DELETED"))))
                .hasMessageContaining("name of another column");
    }

    @Test
    void aDamagedBatchStoresNothingAndAShortLoadTableIsNotPublished() throws Exception {
        Generation a = bench.loaded(A, 1, SCHEMA, row(1, 10));
        StagingTable load = new StagingTable(a, StagingTable.Role.LOAD, SCHEMA);
        List<?>[] rows = IntStream.range(0, 25_000).mapToObj(n -> row(n, n)).toArray(List<?>[]::new);

        assertThatThrownBy(() -> bench.destination.staging().append(load, batch(load, rows.length + 1, rows)))
                .isInstanceOf(UncheckedIOException.class);

        assertThatThrownBy(() -> bench.merge(5, Merge.Step.snapshot(a, 0, 2)))
                .isInstanceOf(TableException.class)
                .hasMessageContaining("lost rows");
        assertThat(bench.columns(A)).isEmpty();
    }

    @Test
    void aJournalThatLacksItsLastChangeIsTriedAgainAndThenReloadsItsTable() {
        Generation a = bench.published(A, 1, SCHEMA, row(1, 10));
        bench.journal(a, SCHEMA, row(6, 0, false, 1, 11));
        Merge.Step step = Merge.Step.journal(a, 5).changedAt(7);

        for (int attempt = 1; attempt < 3; attempt++) {
            assertThatThrownBy(() -> bench.merge(8, step)).isInstanceOf(UnavailableException.class);
        }

        assertThatThrownBy(() -> bench.merge(8, step))
                .isInstanceOfSatisfying(
                        TableException.class,
                        trouble -> assertThat(trouble.needsSnapshot()).isTrue());
        assertThat(bench.merge(6, step)).as("the change is not due yet").isPresent();
    }

    @Test
    void batchesOfAnySizeCanBeOnTheirWayTogether() throws Exception {
        TableSchema schema = schema(key("k"), value("text", ColumnType.TEXT), value("bytes", ColumnType.BINARY));
        Generation a = bench.loaded(A, 1, schema);
        StagingTable load = new StagingTable(a, StagingTable.Role.LOAD, schema);
        String longText = "x".repeat((16 << 20) + 1);

        List.of(
                        bench.send(
                                load,
                                IntStream.range(0, 12_000)
                                        .mapToObj(k -> row(k, "y".repeat(400), null))
                                        .toArray(List<?>[]::new)),
                        bench.send(load, row(-1, longText, null)),
                        bench.send(load, row(-2, null, new byte[(8 << 20) + 1])),
                        bench.send(load, row(-3, "\1".repeat(700_000), null)),
                        bench.send(load, row(-4, null, null)))
                .forEach(PendingWrite::awaitDurable);

        assertThat(bench.query("SELECT count(*) FROM $a_LOAD_9_1")).containsExactly("12004");
        bench.publish(a);
        assertThat(bench.query("SELECT `text` FROM $a WHERE `k` = -1")
                        .getFirst()
                        .length())
                .isEqualTo(longText.length());
    }

    @Test
    void aRejectedRowFailsItsTableAndALostStagingTableReloadsIt() throws Exception {
        TableSchema schema = schema(key("k"), value("d", ColumnType.decimal(4, 2)), value("text", ColumnType.TEXT));
        Generation a = bench.loaded(A, 1, schema);

        for (List<?> bad : List.of(
                row(7, 1, false, 2, new BigDecimal("12345.67"), ""), row(7, 1, false, 2, null, new byte[] {-1}))) {
            assertThatThrownBy(() -> bench.journal(a, schema, row(7, 0, false, 1, null, ""), bad))
                    .isInstanceOfSatisfying(
                            TableException.class,
                            trouble -> assertThat(trouble.needsSnapshot()).isFalse())
                    .hasMessageContaining("refused its rows");
        }

        bench.execute("DROP TABLE IF EXISTS $a_JOURNAL_9_1");
        assertThatThrownBy(() -> bench.journal(a, schema, row(7, 0, false, 1, null, "")))
                .isInstanceOfSatisfying(
                        TableException.class,
                        trouble -> assertThat(trouble.needsSnapshot()).isTrue());
    }

    @Test
    void controlTablesAreTakenOverOnlyOnceTheirTablesAreDropped() throws Exception {
        bench.destination.staging().dropLoadTable(bench.published(A, 1, SCHEMA, row(1, 10)));
        assertThat(bench.columns(bench.table("a_LOAD_9_1"))).isEmpty();
        bench.destination.control().install("theirs");
        assertThat(bench.catalog().installation()).isEqualTo(INSTALLATION);

        bench.execute("DROP TABLE IF EXISTS $a");
        bench.destination.control().install("theirs");

        assertThat(bench.catalog())
                .isEqualTo(new ControlState("theirs", 0, 0, null, new TreeSet<>(), Set.of(), Map.of(), null));
        assertThat(bench.columns(bench.table("a_JOURNAL_9_1"))).isEmpty();
        bench.installed().loaded(B, 1, SCHEMA);
        assertThat(bench.destination.control().isAbandoned())
                .as("during a first load")
                .isFalse();
    }

    @Test
    void aSuccessorFindsThePositionAndGoesOnInANewJournalWhileTheOldOneIsLockedOut() throws Exception {
        Generation old = bench.published(A, 1, SCHEMA, row(1, 10));
        bench.destination.control().takeOver("somebody else", "third");
        bench.destination.control().takeOver(INSTALLATION, "second");
        assertThat(bench.merge(6, Merge.Step.journal(old, 5))).isEmpty();
        assertThat(bench.catalog().position()).isEqualTo(at(5));
        assertThat(bench.destination.tables().ownedTables()).isEqualTo(Map.of(A, 1));

        Generation next = new Generation(A, 10, 2);
        bench.destination
                .staging()
                .prepareWithoutSnapshot(next, bench.destination.control().spec(old), OptionalLong.of(5));
        assertThat(bench.catalog().watermarks()).containsEntry(next, 5L);
        bench.journal(next, SCHEMA, row(6, 0, false, 2, 20));
        assertThat(bench.destination
                        .merges()
                        .commit(new Merge(
                                "second", bench.catalog().merges(), at(6), List.of(Merge.Step.journal(next, 5)))))
                .isPresent();
        assertThat(bench.query("SELECT `v` FROM $a ORDER BY 1")).containsExactly("10", "20");
    }

    @Test
    void anAdoptedTableIsComparedByItsColumnsAndAnArchiveKeepsItsFirstRows() throws Exception {
        Generation a = new Generation(A, 9, 1);
        assertThat(bench.destination.adoption().orElseThrow().compare(a, ReplicationSpec.of(SCHEMA)))
                .isEmpty();
        bench.destination.admin().archive(a, Instant.ofEpochSecond(7));
        bench.destination.adoption().orElseThrow().adopt(a, ReplicationSpec.of(SCHEMA));
        assertThat(bench.destination.adoption().orElseThrow().compare(a, ReplicationSpec.of(SCHEMA)))
                .contains(List.of());
        assertThat(bench.destination
                        .adoption()
                        .orElseThrow()
                        .compare(a, ReplicationSpec.of(schema(value("k", ColumnType.DATE), value("w"))))
                        .orElseThrow())
                .hasSize(3);

        for (int offset = 1; offset <= 2; offset++) {
            bench.journal(a, SCHEMA, row(offset, 0, false, 1, offset));
            bench.merge(offset, Merge.Step.journal(a, offset - 1));
            bench.destination.admin().archive(a, Instant.ofEpochSecond(7));
        }
        assertThat(bench.query("SELECT `v` FROM $a UNION ALL SELECT -`v` FROM $a_ARCHIVE_7"))
                .containsExactlyInAnyOrder("2", "-1");
    }

    @Test
    void refusesControlTablesOfANewerFormat() throws Exception {
        bench.execute("UPDATE " + bench.warehouse.dialect().table(new TableId("_NIFI_CDC", "INSTALLATION"))
                + " SET FORMAT_VERSION = 3");

        assertThatThrownBy(bench.destination.control()::read)
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("format 3");
    }

    @Test
    void aPurgeReachesTheCopyAndItsArchiveButNoColumnThatIsStillMerged() throws Exception {
        TableSchema schema =
                schema(new Column("id", ColumnType.TEXT, true), value("pin"), value("data", ColumnType.JSON));
        Generation a = bench.published(A, 1, schema, row("k", 1, "{\"a\":[{\"b\":1,\"c\":2}]}"));
        bench.destination.admin().archive(a, Instant.ofEpochSecond(7));
        PurgeRequest purge = new PurgeRequest(INSTALLATION, A, List.of("pin"), List.of("a.b"), false);
        assertThat(bench.destination.tables().storedFields(A, List.of("a.b", "b", "c.a")))
                .containsExactly("a.b");

        assertThat(bench.destination.admin().purge(purge)).isFalse();
        assertThat(bench.destination.tables().storedColumns(A).names()).containsExactly("id", "pin", "data");
        bench.destination.staging().dropGeneration(a);
        assertThat(bench.destination.admin().purge(purge)).isTrue();

        assertThat(bench.destination.tables().storedColumns(A).names()).containsExactly("id", "data");
        assertThat(bench.columns(bench.table("a_ARCHIVE_7")))
                .containsKey("data")
                .doesNotContainKey("pin");
        assertThat(bench.destination.tables().storedFields(A, List.of("a.b", "a.c")))
                .containsExactly("a.c");
    }

    private boolean hasVariant() {
        try (Session session = bench.warehouse.connect()) {
            return bench.warehouse.format(session).declared(ColumnType.JSON).equals("VARIANT");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
