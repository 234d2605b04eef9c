package io.nificdc.connectors.snowflake;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.RowReader;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.topic.GapStore;
import io.nificdc.api.topic.OffsetGap;
import io.nificdc.api.topic.Partition;
import io.nificdc.api.topic.TopicTable;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.snowflake.load.Ingestion;
import io.nificdc.connectors.snowflake.load.TopicIngestion;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.connectors.sql.control.TableRegistry;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.dialect.TableFormat;
import io.nificdc.connectors.sql.mapping.ConnectorSchemas;
import io.nificdc.connectors.sql.warehouse.Appender;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;

/** Loads one row by the chosen ingestion method and reads it back, in a schema of its own that it then drops. */
record TrialLoad(SnowflakeLogin login, SnowflakeSettings settings, Warehouse warehouse) {
    private static final String VALUE = "trial";
    private static final TableSchema SCHEMA =
            new TableSchema(List.of(new Column(TopicTable.METADATA, ColumnType.TEXT, true)));

    /** Snowpipe usually loads a file within a minute. */
    private static final TopicIngestion.Options TOPIC_OPTIONS =
            new TopicIngestion.Options(Duration.ofSeconds(1), true, Duration.ofMinutes(3));

    @FunctionalInterface
    private interface Load {
        /** Puts one row into a new table. */
        void run(Session session, Dialect dialect, TableId table) throws SQLException, IOException;
    }

    /** Takes the way of a replicated row: into a journal, and from there into a table of the chosen format. */
    CheckResult ofTables() {
        String step = "Loading (only for flows of tables)";
        return run(step, failure -> CheckResult.failed(step, warehouse.explain(failure)), (session, dialect, table) -> {
            TableId journal = dialect.controlTable("JOURNAL");
            session.execute(dialect.createOwnTable(journal, SCHEMA));
            try (Ingestion ingestion = new Ingestion(login, dialect, settings.method())) {
                ingestion.load(journal, new OneRow()).await();
            }
            try (Session later = login.connect()) {
                later.execute("INSERT INTO " + dialect.table(table) + " SELECT * FROM " + dialect.table(journal));
                new TableRegistry(later, warehouse).requireRights();
            }
        });
    }

    /** Topics can be loaded into an existing schema, so a role that may create none is not refused. */
    CheckResult ofTopics() {
        String step = "Loading (only for Kafka flows)";
        return run(
                step,
                failure -> warehouse.classify(failure) == Warehouse.Fault.DENIED
                        ? CheckResult.passed(
                                step,
                                "This was not tried, as the role may not create a schema. The topics' schema must exist already.")
                        : CheckResult.failed(step, warehouse.explain(failure)),
                this::append);
    }

    private void append(Session session, Dialect dialect, TableId table) throws SQLException, IOException {
        TableFormat format = warehouse.format(session);
        try (TopicIngestion topics = new TopicIngestion(login, dialect, settings.method(), TOPIC_OPTIONS)) {
            topics.check(session);
            try (Appender appender = topics.open(
                    session,
                    new Appender.Request(table, format, new Partition("trial", 0), "trial", new NoGaps()),
                    IcebergFormat.versionOf(format))) {
                appender.append(List.of(new TopicTable.Part(new OneRow(), 1, 0)));
            }
        }
    }

    private CheckResult run(String step, Function<SQLException, CheckResult> withoutSchema, Load load) {
        String schema = ConnectorSchemas.CONTROL + "_VERIFY_"
                + HexFormat.of()
                        .withUpperCase()
                        .toHexDigits(ThreadLocalRandom.current().nextLong());
        Dialect dialect = new SnowflakeDialect(login.database(), schema);
        try (Session session = login.connect()) {
            session.execute(dialect.createSchema(schema));
            CheckResult result = attempt(step, session, dialect, load);
            String drop = "DROP SCHEMA IF EXISTS " + dialect.schema(schema);
            try {
                session.execute(drop);
                return result;
            } catch (SQLException e) {
                return CheckResult.failed(
                        step,
                        result.explanation()
                                + " The trial's schema could not be dropped, perhaps because a future grant gave it to another role. As its owner, run: "
                                + drop);
            }
        } catch (SQLException e) {
            return withoutSchema.apply(e);
        }
    }

    private CheckResult attempt(String step, Session session, Dialect dialect, Load load) {
        TableId table = dialect.controlTable("TRIAL");
        try {
            session.execute(warehouse.format(session).create(dialect.table(table), SCHEMA.columns()));
            load.run(session, dialect, table);
            try (Session later = login.connect()) {
                String count = "SELECT count(*) FROM " + dialect.table(table) + " AS t WHERE t."
                        + Quotes.name(TopicTable.METADATA) + " = " + Quotes.text(VALUE);
                return later.queryLong(count) > 0
                        ? CheckResult.passed(step, "A row was loaded and read back.")
                        : CheckResult.failed(
                                step,
                                "A query does not find the row that was sent. Choose another Ingestion Method, and check the database's tags and policies.");
            }
        } catch (SQLException | IOException | RuntimeException e) {
            return CheckResult.failed(
                    step, e instanceof SQLException refusal ? warehouse.explain(refusal) : e.toString());
        }
    }

    /** A row that Snowflake drops is missed when it is read back, so nothing is kept here. */
    private static final class NoGaps implements GapStore {
        @Override
        public List<OffsetGap> all() {
            return List.of();
        }

        @Override
        public void remember(OffsetGap gap) {}
    }

    /** A batch of one row, and its reader. */
    private static final class OneRow implements Batch, RowReader {
        private int rowsLeft = 1;

        @Override
        public String id() {
            return "trial";
        }

        @Override
        public TableSchema schema() {
            return SCHEMA;
        }

        @Override
        public RowReader open() {
            return new OneRow();
        }

        @Override
        public boolean nextRow() {
            return rowsLeft-- > 0;
        }

        @Override
        public boolean nextIsNull() {
            return false;
        }

        @Override
        public long readLong() {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean readBoolean() {
            throw new UnsupportedOperationException();
        }

        @Override
        public double readDouble() {
            throw new UnsupportedOperationException();
        }

        @Override
        public BigDecimal readDecimal(int scale) {
            throw new UnsupportedOperationException();
        }

        @Override
        public byte[] readBytes() {
            return VALUE.getBytes(UTF_8);
        }

        @Override
        public void close() {}
    }
}
