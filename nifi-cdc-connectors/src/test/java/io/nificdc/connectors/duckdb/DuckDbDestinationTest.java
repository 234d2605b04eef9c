package io.nificdc.connectors.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.connectors.sql.Naming;
import io.nificdc.connectors.sql.Session;
import io.nificdc.connectors.sql.SqlDestination;
import io.nificdc.core.batch.BatchDecoder;
import io.nificdc.core.batch.BatchEncoder;
import io.nificdc.core.destination.Destination;
import io.nificdc.core.destination.Merge;
import io.nificdc.core.destination.StagingTable;
import io.nificdc.core.model.Column;
import io.nificdc.core.model.ColumnType;
import io.nificdc.core.model.Generation;
import io.nificdc.core.model.Position;
import io.nificdc.core.model.RowWriter;
import io.nificdc.core.model.TableException;
import io.nificdc.core.model.TableId;
import io.nificdc.core.model.TableSchema;
import io.nificdc.core.model.UnavailableException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DuckDbDestinationTest {
    private static final TableId A = new TableId("shop", "a");
    private static final TableId B = new TableId("shop", "b");
    private static final TableSchema SCHEMA = schema(key("k"), value("v"));

    @TempDir
    Path folder;

    private DuckDbWarehouse warehouse;
    private Destination destination;

    @BeforeEach
    void open() throws IOException {
        // Named like the schema, and with characters that mean something in a URL or in SQL.
        warehouse = new DuckDbWarehouse(
                Files.createDirectory(folder.resolve("it's; a*b")).resolve("shop.duckdb"), 256 << 20);
        destination = new SqlDestination(warehouse, new Naming("", Naming.Resolution.CASE_SENSITIVE));
        destination.install("ours");
    }

    @AfterEach
    void close() {
        destination.close();
    }

    @Test
    void theNewestChangeWinsWhateverTheOrderAndADeleteKeepsItsValues() throws Exception {
        Generation a = published(A, 1, SCHEMA, row(1, 10), row(2, 20));
        append(
                a,
                StagingTable.Role.JOURNAL,
                SCHEMA.journal(),
                row(7, 1, 0, 1, 13),
                row(7, 0, 0, 1, 12),
                row(6, 5, 0, 1, 11),
                row(7, 1, 0, 1, 13),
                row(8, 0, 1, 2, 21),
                row(11, 0, 0, 3, 30));

        assertThat(merge(10, Merge.Step.journal(a, 5))).contains(List.of(new Merge.Result(A, false, 2, 1)));
        assertThat(
                        query(
                                "SELECT k, v, _SNOWFLAKE_DELETED, _SNOWFLAKE_UPDATED_AT > _SNOWFLAKE_INSERTED_AT FROM $.a ORDER BY k"))
                .containsExactly("1 13 false true", "2 21 true true");
        assertThat(query("SELECT k FROM $.a_JOURNAL_9_1")).containsExactly("3");
    }

    @Test
    void aSecondSnapshotTouchesOnlyRowsThatDiffer() throws Exception {
        published(A, 1, SCHEMA, row(1, 10), row(2, 20), row(3, 30));
        published(A, 2, SCHEMA, row(1, 10), row(1, 10), row(2, 21), row(4, 40), row(4, 40));

        assertThat(
                        query(
                                "SELECT k, v, _SNOWFLAKE_DELETED, _SNOWFLAKE_UPDATED_AT > _SNOWFLAKE_INSERTED_AT FROM $.a ORDER BY k"))
                .containsExactly("1 10 false false", "2 21 false true", "3 30 true true", "4 40 false false");
    }

    @Test
    void droppedColumnsAreKeptAndUsersColumnsLeftAlone() throws Exception {
        published(A, 1, SCHEMA, row(1, 10));
        execute("ALTER TABLE $.a ADD COLUMN mine INT DEFAULT 7");
        published(A, 2, schema(key("k")), row(1));
        published(A, 3, SCHEMA, row(1, 11));
        published(A, 4, schema(key("K")), row(1));

        assertThat(query("SELECT K, v__SNOWFLAKE_DELETED, v__SNOWFLAKE_DELETED_2, mine FROM $.a"))
                .containsExactly("1 10 11 7");
    }

    @Test
    void aNarrowerKeyLeavesOneLiveRowPerKey() throws Exception {
        published(A, 1, schema(key("k"), key("v")), row(1, 10), row(1, 11), row(2, 20));
        published(A, 2, SCHEMA, row(1, 11), row(2, 20));

        assertThat(query("SELECT k, v FROM $.a WHERE NOT _SNOWFLAKE_DELETED ORDER BY k"))
                .containsExactly("1 11", "2 20");
    }

    @Test
    void aMergeThatLostTheRaceOrIsForeignOrGoesBackIsRefused() throws Exception {
        List<Merge.Step> steps = List.of(Merge.Step.journal(published(A, 1, SCHEMA, row(1, 10)), 5));

        assertThat(destination.apply(new Merge("ours", 0, at(9), steps))).isEmpty();
        assertThat(destination.apply(new Merge("theirs", 1, at(9), steps))).isEmpty();
        assertThat(destination.apply(new Merge("ours", 1, at(4), steps))).isEmpty();
        assertThat(destination.catalog().orElseThrow().watermarks())
                .containsValue(5L)
                .hasSize(1);
    }

    @Test
    void troubleWithOneTableRollsAllBackAndNamesIt() throws Exception {
        Generation a = published(A, 1, SCHEMA, row(1, 10));
        Generation b = published(B, 1, SCHEMA, row(1, 10));
        append(a, StagingTable.Role.JOURNAL, SCHEMA.journal(), row(7, 0, 0, 1, 11));
        execute("ALTER TABLE $.b DROP COLUMN v");

        assertThatThrownBy(() -> merge(10, Merge.Step.journal(a, 5), Merge.Step.journal(b, 5)))
                .isInstanceOfSatisfying(TableException.class, trouble -> {
                    assertThat(trouble.table()).isEqualTo(B);
                    assertThat(trouble.mendedBySnapshot()).isTrue();
                });
        assertThat(query("SELECT v FROM $.a")).containsExactly("10");
        assertThat(destination.catalog().orElseThrow().watermark()).isEqualTo(5);
    }

    @Test
    void aTableOfTheUsersIsNeverOverwrittenEvenIfItComesLate() throws Exception {
        Generation late = new Generation(B, 9, 1);
        destination.prepare(late, SCHEMA);
        execute("CREATE TABLE $.A AS SELECT 42 AS k; CREATE TABLE $.b AS SELECT 42 AS k");

        assertThatThrownBy(() -> destination.prepare(new Generation(A, 9, 1), SCHEMA))
                .isInstanceOf(TableException.class)
                .hasMessageContaining("did not create");
        assertThatThrownBy(() -> merge(5, Merge.Step.snapshot(late, 0, 0)))
                .isInstanceOf(TableException.class)
                .hasMessageContaining("did not create");
        assertThat(query("FROM $.a UNION ALL FROM $.b")).containsExactly("42", "42");
    }

    @Test
    void aLoadTableThatHasLostRowsIsNotPublished() throws Exception {
        Generation a = new Generation(A, 9, 1);
        destination.prepare(a, SCHEMA);
        append(a, StagingTable.Role.LOAD, SCHEMA, row(1, 10));

        assertThatThrownBy(() -> merge(5, Merge.Step.snapshot(a, 0, 2)))
                .isInstanceOf(TableException.class)
                .hasMessageContaining("lost rows");
        assertThat(query("SELECT 1 FROM duckdb_tables() WHERE table_name = 'a'"))
                .isEmpty();
    }

    @Test
    void theFileStaysInAFormatThatOlderClientsRead() throws Exception {
        destination.close();
        warehouse = new DuckDbWarehouse(Path.of(warehouse.uri().substring("duckdb:".length())), 256 << 20);
        destination = new SqlDestination(warehouse, new Naming("", Naming.Resolution.CASE_SENSITIVE));
        published(A, 1, SCHEMA, row(1, 10));

        assertThat(query("SELECT tags['storage_version'] FROM duckdb_databases() WHERE path IS NOT NULL"))
                .containsExactly("v1.4.0+");
    }

    @Test
    void namesThatWouldCollideAreRefused() {
        destination.prepare(new Generation(A, 9, 1), SCHEMA);

        assertThatThrownBy(() -> destination.prepare(new Generation(new TableId("shop", "A"), 9, 1), SCHEMA))
                .hasMessageContaining("taken by the copy of shop.a");
        assertThatThrownBy(() ->
                        destination.prepare(new Generation(B, 9, 1), schema(key("k"), value("_snowflake_deleted"))))
                .hasMessageContaining("_snowflake_deleted");
    }

    @Test
    void aBatchWithTooFewRowsStoresNone() throws Exception {
        Generation a = new Generation(A, 9, 1);
        destination.prepare(a, SCHEMA);
        StagingTable load = new StagingTable(a, StagingTable.Role.LOAD, SCHEMA);
        long[][] rows = LongStream.range(0, 5000).mapToObj(n -> row(n, n)).toArray(long[][]::new);

        assertThatThrownBy(() -> destination.append(load, "batch", new BatchDecoder(encode(load, rows), SCHEMA, 5001)))
                .isInstanceOf(UncheckedIOException.class);
        assertThat(query("SELECT count(*) FROM $.a_LOAD_9_1")).containsExactly("0");
    }

    @Test
    void refusesControlTablesOfANewerFormat() throws Exception {
        execute("UPDATE _nifi_cdc_file._NIFI_CDC.INSTALLATION SET FORMAT_VERSION = 2");

        assertThatThrownBy(destination::catalog)
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("format 2");
    }

    private static Column key(String name) {
        return new Column(name, ColumnType.LONG, true);
    }

    private static Column value(String name) {
        return new Column(name, ColumnType.LONG, false);
    }

    private static TableSchema schema(Column... columns) {
        return new TableSchema(List.of(columns));
    }

    private static long[] row(long... values) {
        return values;
    }

    private static Position at(long offset) {
        return new Position("t", offset, "log/" + offset, offset, 0);
    }

    private Generation published(TableId table, int number, TableSchema schema, long[]... rows) throws IOException {
        Generation generation = new Generation(table, 9, number);
        destination.prepare(generation, schema);
        append(generation, StagingTable.Role.LOAD, schema, rows);
        assertThat(merge(5, Merge.Step.snapshot(generation, 0, 0))).isPresent();
        return generation;
    }

    private Optional<List<Merge.Result>> merge(long upTo, Merge.Step... steps) {
        return destination.apply(
                new Merge("ours", destination.catalog().orElseThrow().merges(), at(upTo), List.of(steps)));
    }

    private void append(Generation generation, StagingTable.Role role, TableSchema schema, long[]... rows)
            throws IOException {
        StagingTable table = new StagingTable(generation, role, schema);
        destination.append(table, "batch", new BatchDecoder(encode(table, rows), schema, rows.length));
    }

    private static InputStream encode(StagingTable table, long[]... rows) throws IOException {
        BatchEncoder batch = new BatchEncoder(table);
        for (long[] values : rows) {
            RowWriter row = batch.nextRow();
            for (int i = 0; i < values.length; i++) {
                if (table.schema().columns().get(i).type().equals(ColumnType.BOOLEAN)) {
                    row.writeBoolean(values[i] == 1);
                } else {
                    row.writeLong(values[i]);
                }
            }
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        batch.writeTo(out);
        return new ByteArrayInputStream(out.toByteArray());
    }

    private void execute(String sql) throws SQLException {
        try (Session session = warehouse.connect()) {
            session.execute(sql.replace("$", "_nifi_cdc_file.shop"));
        }
    }

    private List<String> query(String sql) throws SQLException {
        try (Session session = warehouse.connect()) {
            return session.query(
                    "SELECT concat_ws(' ', *COLUMNS(*)) FROM (" + sql.replace("$", "_nifi_cdc_file.shop") + ")",
                    row -> row.getString(1));
        }
    }
}
