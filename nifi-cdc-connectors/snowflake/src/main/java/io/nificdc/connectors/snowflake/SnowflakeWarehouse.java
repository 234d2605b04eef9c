package io.nificdc.connectors.snowflake;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.destination.WritePacing;
import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.ValueRange;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.snowflake.load.Ingestion;
import io.nificdc.connectors.snowflake.load.Literals;
import io.nificdc.connectors.snowflake.load.TopicIngestion;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.connectors.snowflake.policy.SnowflakePolicyGuard;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.dialect.TableFormat;
import io.nificdc.connectors.sql.warehouse.Appender;
import io.nificdc.connectors.sql.warehouse.ExistingColumn;
import io.nificdc.connectors.sql.warehouse.PolicyGuard;
import io.nificdc.connectors.sql.warehouse.SnapshotPublisher;
import io.nificdc.connectors.sql.warehouse.StatementLimits;
import io.nificdc.connectors.sql.warehouse.TopicSupport;
import io.nificdc.connectors.sql.warehouse.TransactionRules;
import io.nificdc.connectors.sql.warehouse.UpsertStrategy;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;

/** A Snowflake database as the destination. */
public final class SnowflakeWarehouse implements Warehouse, TopicSupport {

    private static final String COLLATE = " COLLATE ";

    /** A warehouse runs 8 statements at once by default. */
    private static final int CONCURRENT_STATEMENTS = 8;

    private static final int TABLES_PER_QUERY = 50;
    private static final Duration PRUNE_INTERVAL = Duration.ofHours(1);

    /** Snowpipe Streaming is reported to take 5 to 9 seconds for a commit. */
    private static final WritePacing PACING = new WritePacing(32, Duration.ofSeconds(7));

    private final SnowflakeLogin login;
    private final SnowflakeSettings settings;
    private final Dialect dialect;
    private final SnowflakeTransactions transactions;
    private final Ingestion ingestion;
    private final TopicIngestion topics;

    /** The constructor opens no connection. */
    public SnowflakeWarehouse(SnowflakeLogin login, SnowflakeSettings settings) {
        this.login = login;
        this.settings = settings;
        this.dialect = new SnowflakeDialect(login.database(), settings.controlSchema());
        this.transactions = new SnowflakeTransactions(dialect, settings.mergeStatements());
        this.ingestion = new Ingestion(login, dialect, settings.method());
        this.topics = new TopicIngestion(login, dialect, settings.method(), settings.topics());
    }

    @Override
    public String uri() {
        return login.uri();
    }

    @Override
    public List<CheckResult> check() {
        return AccountChecks.run(login, settings.format());
    }

    @Override
    public List<CheckResult> verify() {
        return checkAndTry(TrialLoad::ofTables);
    }

    @Override
    public List<CheckResult> verifyTopics() {
        return checkAndTry(TrialLoad::ofTopics);
    }

    private List<CheckResult> checkAndTry(Function<TrialLoad, CheckResult> trial) {
        List<CheckResult> checks = new ArrayList<>(check());
        if (checks.stream().allMatch(CheckResult::passed)) {
            checks.add(trial.apply(new TrialLoad(login, settings, this)));
        }
        return checks;
    }

    @Override
    public void createStagingSchema(Session session, String schema) throws SQLException {
        session.execute(dialect.createSchema(schema));
        new FutureGrants(session, login.database()).revokeFrom(dialect.schema(schema));
    }

    @Override
    public boolean hasSlowLogins() {
        return true;
    }

    @Override
    public boolean hasVanished() {
        return false;
    }

    @Override
    public Dialect dialect() {
        return dialect;
    }

    @Override
    public Warehouse withControlSchema(String schema) {
        return new SnowflakeWarehouse(
                login,
                new SnowflakeSettings(
                        settings.format(), settings.method(), settings.topics(), settings.mergeStatements(), schema));
    }

    @Override
    public ValueRange valueRange() {
        return ValueRange.NARROW;
    }

    @Override
    public TransactionRules transactions() {
        return transactions;
    }

    @Override
    public StatementLimits statementLimits() {
        return new StatementLimits(
                transactions.runsInTurn() ? 1 : CONCURRENT_STATEMENTS, TABLES_PER_QUERY, PRUNE_INTERVAL);
    }

    @Override
    public WritePacing writePacing() {
        return PACING;
    }

    @Override
    public List<String> warnings() {
        return transactions.warnings();
    }

    @Override
    public UpsertStrategy upserts() {
        return new KeyRangeUpsert();
    }

    @Override
    public SnapshotPublisher snapshots() {
        return new KeyOrderPublisher();
    }

    @Override
    public PolicyGuard policies() {
        return new SnowflakePolicyGuard(this);
    }

    @Override
    public TableFormat format(Session session) throws SQLException {
        return settings.format() == StorageFormat.STANDARD
                ? new StandardFormat()
                : DatabaseDefaults.read(session, login.database()).iceberg();
    }

    @Override
    public Session connect() throws SQLException {
        return login.connect();
    }

    /** Unlike the information schema, DESCRIBE needs no running virtual warehouse. */
    @Override
    public SequencedMap<String, ExistingColumn> columns(Session session, TableId table) throws SQLException {
        SequencedMap<String, ExistingColumn> columns = new LinkedHashMap<>();
        try {
            session.query(
                            "DESCRIBE TABLE " + dialect.table(table),
                            row -> Map.entry(row.getString("name"), column(row)))
                    .forEach(column -> columns.put(column.getKey(), column.getValue()));
        } catch (SQLException e) {
            if (!SnowflakeErrors.isMissing(e)) {
                throw e;
            }
        }
        return columns;
    }

    private static ExistingColumn column(ResultSet row) throws SQLException {
        String[] type = row.getString("type").split(COLLATE);
        String policy = row.getString("policy name");
        return new ExistingColumn(
                type[0],
                type.length > 1,
                row.getString("null?").equals("N") && StringUtils.isEmpty(row.getString("default")),
                policy == null || policy.isEmpty() ? null : ObjectNames.asSql(policy));
    }

    @Override
    public Optional<String> otherOwner(Session session, TableId table) throws SQLException {
        String role = session.queryText("SELECT CURRENT_ROLE(), CURRENT_WAREHOUSE()");
        return session.queryFirst(dialect.listTables(table.schema(), table.name()), row -> row.getString("owner"))
                .filter(owner -> !owner.equals(role) && !owner.equals(Quotes.name(role)));
    }

    @Override
    public List<String> schemasWith(Session session, String controlTable) throws SQLException {
        return session.query(
                "SHOW TABLES LIKE " + Literals.text(controlTable) + " IN DATABASE " + Quotes.name(login.database()),
                row -> row.getString("schema_name"));
    }

    @Override
    public String grantAdvice(TableId controlTable) {
        return " (the role needs USAGE and CREATE TABLE on the schema " + controlTable.schema()
                + ", and SELECT, INSERT and DELETE on " + controlTable.name() + " if another role owns that table)";
    }

    /** A clone takes no space at first, and keeps the table's policies. */
    @Override
    public void copyTable(Session session, TableId table, TableId copy) throws SQLException {
        session.execute("CREATE " + format(session).keyword() + " IF NOT EXISTS " + dialect.table(copy) + " CLONE "
                + dialect.table(table));
    }

    @Override
    public PendingLoad load(TableId table, Batch batch) throws SQLException, IOException {
        return ingestion.load(table, batch);
    }

    /** Even with IF NOT EXISTS, creating a schema needs a right that the user of an existing schema may lack. */
    @Override
    public TopicSupport topics() {
        return this;
    }

    @Override
    public void checkTopics(Session session) throws SQLException {
        topics.check(session);
    }

    @Override
    public void prepareTopicTable(Session session, TableId table) throws SQLException {
        try {
            topics.forget(session, table);
        } catch (SQLException e) {
            if (!SnowflakeErrors.isMissing(e)) {
                throw e;
            }
            session.execute("CREATE SCHEMA IF NOT EXISTS " + dialect.schema(table.schema()));
        }
    }

    @Override
    public Appender appender(Session session, Appender.Request request) throws SQLException {
        topics.requireDistinctNames(
                request.table(), columns(session, request.table()).keySet());
        return topics.open(session, request, IcebergFormat.versionOf(request.format()));
    }

    @Override
    public Fault classify(SQLException failure) {
        return SnowflakeErrors.classify(failure);
    }

    @Override
    public String explain(SQLException failure) {
        return SnowflakeErrors.explain(failure, login);
    }

    @Override
    public void close() {
        try (topics) {
            ingestion.close();
        }
    }
}
