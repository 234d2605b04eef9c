package io.nificdc.connectors.snowflake;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.RowReader;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.snowflake.load.Ingestion;
import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.mapping.ConnectorSchemas;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Loads one row by the chosen ingestion method and reads it back, in a schema of its own that it then drops. */
record TrialLoad(SnowflakeLogin login, IngestionMethod method) {
    private static final String STEP = "Loading";
    private static final long VALUE = 42;
    private static final TableSchema SCHEMA = new TableSchema(List.of(new Column("K", ColumnType.LONG, true)));

    CheckResult run() {
        String schema = ConnectorSchemas.CONTROL + "_VERIFY_"
                + HexFormat.of()
                        .withUpperCase()
                        .toHexDigits(ThreadLocalRandom.current().nextLong());
        Dialect dialect = new SnowflakeDialect(login.database(), schema);
        try (Session session = login.connect()) {
            session.execute(dialect.createSchema(schema));
            try {
                return load(session, dialect);
            } finally {
                session.execute("DROP SCHEMA IF EXISTS " + dialect.schema(schema));
            }
        } catch (SQLException e) {
            return CheckResult.failed(STEP, SnowflakeErrors.explain(e, login));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private CheckResult load(Session session, Dialect dialect) throws SQLException, IOException {
        TableId table = dialect.controlTable("TRIAL");
        session.execute(dialect.createOwnTable(table, SCHEMA));
        try (Ingestion ingestion = new Ingestion(login, dialect, method)) {
            ingestion.load(table, new OneRow()).await();
        }
        try (Session later = login.connect()) {
            return later.queryLong("SELECT count(*) FROM " + dialect.table(table) + " WHERE K = " + VALUE) > 0
                    ? CheckResult.passed(STEP, "A row was loaded and read back.")
                    : CheckResult.failed(
                            STEP,
                            "Snowflake confirmed a row that a query does not find. Choose another Ingestion Method, and check the database's tags and policies");
        }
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
            return VALUE;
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
            throw new UnsupportedOperationException();
        }

        @Override
        public void close() {}
    }
}
