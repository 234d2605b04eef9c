package io.nificdc.connectors.snowflake.load;

import static io.nificdc.testkit.destination.DestinationFixture.batch;
import static io.nificdc.testkit.destination.DestinationFixture.key;
import static io.nificdc.testkit.destination.DestinationFixture.row;
import static io.nificdc.testkit.destination.DestinationFixture.schema;
import static io.nificdc.testkit.destination.DestinationFixture.value;

import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.support.Backoff;
import io.nificdc.api.support.Polling;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.connectors.sql.dialect.Dialect;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The account report's questions about the REST services. Each public method that returns text returns its answer. */
public record StreamingQuestions(SnowflakeLogin login, Dialect dialect) {
    private static final TableSchema ONE_COLUMN = schema(key("K"));
    private static final Backoff POLLS = new Backoff(Duration.ofMillis(20), Duration.ofMillis(200));
    private static final int TRIALS = 10;

    /** The seconds that it took to open a channel, to ask for its status, and to commit a row. */
    public record Times(double open, double status, double commit) {}

    public Times timeOneRow() throws SQLException, IOException {
        return stream(create("TIMED", ONE_COLUMN), ONE_COLUMN, row(1));
    }

    public String newSessionSeesRows() throws SQLException, IOException {
        TableId table = create("VISIBLE", ONE_COLUMN);
        int seen = 0;
        for (int key = 0; key < TRIALS; key++) {
            stream(table, ONE_COLUMN, row(key));
            seen += (int) count(table, "K = " + key);
        }
        return yesIf(seen == TRIALS) + ", in " + seen + " of " + TRIALS + " trials";
    }

    public String keepsCaseApart() throws SQLException, IOException {
        TableSchema twins = schema(key("K"), value("city"), value("CITY"));
        TableId table = create("TWINS", twins);
        stream(table, twins, row(1, null, 7));
        return yesIf(count(table, "\"city\" IS NULL AND CITY = 7") == 1);
    }

    public String keepsNullText() throws SQLException, IOException {
        TableSchema text = schema(key("K"), value("V", ColumnType.TEXT));
        TableId table = create("NULL_TEXT", text);
        stream(table, text, row(1, "\\N"));
        return yesIf(count(table, "LENGTH(V) = 2") == 1);
    }

    public String takesTransientTable() throws SQLException, IOException {
        TableId table = dialect.controlTable("NO_FAIL_SAFE");
        execute("CREATE TRANSIENT TABLE " + dialect.table(table) + " (K NUMBER(38,0))");
        try {
            stream(table, ONE_COLUMN, row(1));
            return yesIf(count(table, "K = 1") == 1);
        } catch (ChannelRefusedException e) {
            return "no, " + e.getMessage();
        }
    }

    /** The role that owns a pipe may read its report and PUBLIC may not, whatever the user's default role is. */
    public String snowpipeHonoursRole() throws SQLException {
        String stage = dialect.table(dialect.controlTable("STAGE"));
        String pipe = dialect.table(dialect.controlTable("PIPE"));
        execute("CREATE STAGE IF NOT EXISTS " + stage + " COMMENT = 'report'");
        execute(
                "CREATE PIPE IF NOT EXISTS " + pipe + " AS COPY INTO " + dialect.table(create("PIPED", ONE_COLUMN))
                        + " FROM " + new StageFolder(stage, "files").location("")
                        + " FILE_FORMAT = (TYPE = JSON COMPRESSION = GZIP BINARY_FORMAT = BASE64) MATCH_BY_COLUMN_NAME = CASE_SENSITIVE ON_ERROR = SKIP_FILE");
        boolean asOwner = mayReadReport(pipe, login.role());
        boolean asPublic = mayReadReport(pipe, "PUBLIC");
        return yesIf(asOwner && !asPublic) + ", the pipe's owner is " + (asOwner ? "let in" : "refused")
                + " and PUBLIC is "
                + (asPublic ? "let in, which the user's secondary roles can also cause" : "refused");
    }

    private boolean mayReadReport(String pipe, String role) throws SQLException {
        try (StreamingApi api = new StreamingApi(new SnowflakeLogin(
                login.account(), login.credential(), role, login.warehouse(), login.database(), login.proxy()))) {
            api.sendToAccount("/v1/data/pipes/" + StreamingApi.encode(pipe) + "/insertReport", null);
            return true;
        } catch (SQLException e) {
            if (e.getMessage().matches("(?s).*answered 40\\d.*")) {
                return false;
            }
            throw e;
        }
    }

    private Times stream(TableId table, TableSchema schema, List<?> values) throws SQLException, IOException {
        try (RestChannels channels = new RestChannels(login)) {
            // A client's first channel also pays for the exchange of tokens.
            channels.open(table, "REPORT");
            long began = System.nanoTime();
            Channels.Channel channel = channels.open(table, "REPORT");
            long opened = System.nanoTime();
            channel.progress();
            long asked = System.nanoTime();
            String token = UUID.randomUUID().toString();
            channel.send(batch(schema, values), token);
            if (!Polling.until(
                    StreamingLoader.COMMIT_PATIENCE,
                    POLLS,
                    () -> channel.committedToken().equals(Optional.of(token)))) {
                throw new SQLTimeoutException("the row was not committed");
            }
            return new Times((opened - began) / 1e9, (asked - opened) / 1e9, (System.nanoTime() - asked) / 1e9);
        }
    }

    private TableId create(String name, TableSchema schema) throws SQLException {
        TableId table = dialect.controlTable(name);
        execute(dialect.createOwnTable(table, schema));
        return table;
    }

    private void execute(String statement) throws SQLException {
        try (Session session = login.connect()) {
            session.execute(statement);
        }
    }

    private long count(TableId table, String condition) throws SQLException {
        try (Session session = login.connect()) {
            return session.queryLong("SELECT count(*) FROM " + dialect.table(table) + " WHERE " + condition);
        }
    }

    private static String yesIf(boolean holds) {
        return holds ? "yes" : "no";
    }
}
