package io.nificdc.testkit.destination;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.destination.ControlState;
import io.nificdc.api.destination.Destination;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.destination.PendingWrite;
import io.nificdc.api.destination.StagingTable;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.RowReader;
import io.nificdc.api.model.RowWriter;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.model.Timeline;
import io.nificdc.api.model.ValueLimit;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.SqlDestination;
import io.nificdc.connectors.sql.mapping.NameMapping;
import io.nificdc.connectors.sql.warehouse.ExistingColumn;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.engine.batch.BatchDecoder;
import io.nificdc.engine.batch.BatchEncoder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A destination, driven as the engine drives it, and queried as a user would. In SQL, $a is the table shop.a. */
public final class DestinationFixture implements AutoCloseable {
    public static final String INSTALLATION = "contract-suite";
    public static final TableId A = new TableId("shop", "a");
    public static final TableId B = new TableId("shop", "b");
    public static final TableSchema SCHEMA = schema(key("k"), value("v"));
    private static final ValueLimit NO_LIMIT = new ValueLimit(ValueLimit.MAX_ROW_BYTES, ValueLimit.Strategy.FAIL_TABLE);

    public final Warehouse warehouse;
    public final Destination destination;

    public DestinationFixture(Warehouse warehouse) {
        this.warehouse = warehouse;
        destination = new SqlDestination(warehouse, new NameMapping("", NameMapping.Resolution.CASE_SENSITIVE));
    }

    public DestinationFixture installed() {
        destination.control().install(INSTALLATION);
        return this;
    }

    public static Column key(String name) {
        return new Column(name, ColumnType.LONG, true);
    }

    public static Column value(String name) {
        return value(name, ColumnType.LONG);
    }

    public static Column value(String name, ColumnType type) {
        return new Column(name, type, false);
    }

    public static TableSchema schema(Column... columns) {
        return new TableSchema(List.of(columns));
    }

    public static List<Object> row(Object... values) {
        return Arrays.asList(values);
    }

    public static Position at(long offset) {
        return new Position(Timeline.of("t"), offset, "log/" + offset, offset, 0, "");
    }

    /** Prepares a generation and fills its load table. */
    public Generation loaded(TableId table, int number, TableSchema schema, List<?>... rows) {
        Generation generation = new Generation(table, 9, number);
        destination.staging().prepare(generation, ReplicationSpec.of(schema));
        if (rows.length > 0) {
            send(new StagingTable(generation, StagingTable.Role.LOAD, schema.load()), rows)
                    .awaitDurable();
        }
        return generation;
    }

    public Generation published(TableId table, int number, TableSchema schema, List<?>... rows) {
        Generation generation = loaded(table, number, schema, rows);
        publish(generation);
        return generation;
    }

    public void publish(Generation generation) {
        assertThat(merge(Math.max(5, catalog().watermark()), Merge.Step.snapshot(generation, 0, 0)))
                .isPresent();
    }

    /** Each row begins with its offset, its ordinal and whether it is a delete. */
    public void journal(Generation generation, TableSchema schema, List<?>... rows) {
        send(new StagingTable(generation, StagingTable.Role.JOURNAL, schema.journal()), rows)
                .awaitDurable();
    }

    public PendingWrite send(StagingTable table, List<?>... rows) {
        return destination.staging().append(table, batch(table, rows.length, rows));
    }

    public ControlState catalog() {
        return destination.control().read().orElseThrow();
    }

    public Optional<List<Merge.Result>> merge(long upTo, Merge.Step... steps) {
        return destination.merges().commit(new Merge(INSTALLATION, catalog().merges(), at(upTo), List.of(steps)));
    }

    /** Returns a batch for a table that a test has made itself. */
    public static Batch batch(TableSchema schema, List<?>... rows) {
        return batch(new StagingTable(new Generation(A, 1, 1), StagingTable.Role.LOAD, schema), rows.length, rows);
    }

    public static Batch batch(StagingTable table, long claimedRows, List<?>... rows) {
        BatchEncoder encoder = new BatchEncoder(table, NO_LIMIT);
        for (List<?> values : rows) {
            RowWriter row = encoder.nextRow();
            values.forEach(value -> write(value, row));
        }
        return new Batch() {
            @Override
            public String id() {
                return "batch";
            }

            @Override
            public TableSchema schema() {
                return table.schema();
            }

            @Override
            public RowReader open() throws IOException {
                ByteArrayOutputStream out = new ByteArrayOutputStream();
                encoder.writeTo(out);
                return new BatchDecoder(new ByteArrayInputStream(out.toByteArray()), schema(), claimedRows);
            }
        };
    }

    private static void write(Object value, RowWriter row) {
        switch (value) {
            case null -> row.writeNull();
            case Boolean flag -> row.writeBoolean(flag);
            case Double number -> row.writeDouble(number);
            case BigDecimal number -> row.writeDecimal(number.unscaledValue());
            case Number number -> row.writeLong(number.longValue());
            case byte[] bytes -> row.writeBytes(bytes);
            case LocalDate date -> row.writeLong(date.toEpochDay());
            case LocalTime time -> row.writeLong(time.toNanoOfDay() / 1000);
            case LocalDateTime time -> write(time.toInstant(ZoneOffset.UTC), row);
            case Instant time -> row.writeLong(time.getEpochSecond() * 1_000_000 + time.getNano() / 1000);
            default -> row.writeBytes(value.toString().getBytes(UTF_8));
        }
    }

    /** Backticks stand for double quotes. */
    public String named(String sql) {
        return Pattern.compile("\\$(\\w+)")
                .matcher(sql.replace('`', '"'))
                .replaceAll(name -> Matcher.quoteReplacement(warehouse.dialect().table(table(name.group(1)))));
    }

    /** A table of the schema shop, or the journal or load table of one. */
    public TableId table(String name) {
        TableId table = new TableId("shop", name);
        return name.matches(".*_(JOURNAL|LOAD)_.*") ? warehouse.dialect().stagingName(table) : table;
    }

    public void execute(String... statements) throws SQLException {
        try (Session session = warehouse.connect()) {
            for (String statement : statements) {
                session.execute(named(statement));
            }
        }
    }

    /** Changes shop.a, whatever its format. */
    public void alter(String... changes) throws SQLException {
        try (Session session = warehouse.connect()) {
            for (String change : changes) {
                session.execute(named("ALTER " + warehouse.format(session).keyword() + " $a " + change));
            }
        }
    }

    /** Rows come as their values with spaces between. */
    public List<String> query(String sql) throws SQLException {
        try (Session session = warehouse.connect()) {
            return session.query(named(sql), row -> {
                List<String> values = new ArrayList<>();
                for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                    values.add(row.getString(i));
                }
                return String.join(" ", values);
            });
        }
    }

    public SequencedMap<String, ExistingColumn> columns(TableId table) throws SQLException {
        try (Session session = warehouse.connect()) {
            return warehouse.columns(session, table);
        }
    }

    @Override
    public void close() {
        destination.close();
    }
}
