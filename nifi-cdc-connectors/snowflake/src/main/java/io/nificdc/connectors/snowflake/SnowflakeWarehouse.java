package io.nificdc.connectors.snowflake;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.snowflake.load.Ingestion;
import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.connectors.snowflake.load.Literals;
import io.nificdc.connectors.snowflake.load.TopicIngestion;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.dialect.TableFormat;
import io.nificdc.connectors.sql.warehouse.Appender;
import io.nificdc.connectors.sql.warehouse.ColumnTags;
import io.nificdc.connectors.sql.warehouse.ExistingColumn;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** A Snowflake database as the destination. */
public final class SnowflakeWarehouse implements Warehouse {
    private static final String COLLATE = " COLLATE ";

    private final SnowflakeLogin login;
    private final StorageFormat format;
    private final Dialect dialect;
    private final Ingestion ingestion;
    private final TopicIngestion topics;

    /** Connects only when first used. */
    public SnowflakeWarehouse(
            SnowflakeLogin login, StorageFormat format, IngestionMethod method, TopicIngestion.Options options) {
        this.login = login;
        this.format = format;
        this.dialect = new SnowflakeDialect(login.database());
        this.ingestion = new Ingestion(login, dialect, method);
        this.topics = new TopicIngestion(login, dialect, method, options);
    }

    @Override
    public String uri() {
        return login.uri();
    }

    @Override
    public List<CheckResult> check() {
        return AccountChecks.run(login, format);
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
    public TableFormat format(Session session) throws SQLException {
        return format == StorageFormat.STANDARD
                ? new StandardFormat()
                : DatabaseDefaults.read(session, login.database()).iceberg();
    }

    @Override
    public Session connect() throws SQLException {
        return login.connect();
    }

    /** Unlike the information schema, this needs no warehouse. */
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
                policy == null || policy.isEmpty() ? null : Names.asSql(policy));
    }

    @Override
    public Optional<String> otherOwner(Session session, TableId table) throws SQLException {
        String role = session.queryText("SELECT CURRENT_ROLE(), CURRENT_WAREHOUSE()");
        return session.queryFirst(dialect.listTables(table.schema(), table.name()), row -> row.getString("owner"))
                .filter(owner -> !owner.equals(role) && !owner.equals(Quotes.name(role)));
    }

    @Override
    public ColumnTags tags(Session session, TableId table) throws SQLException {
        Map<String, Set<String>> byColumn = new HashMap<>();
        List<String> levels = session.query(
                "SELECT COLUMN_NAME, TAG_DATABASE, TAG_SCHEMA, TAG_NAME, LEVEL FROM TABLE("
                        + dialect.schema("INFORMATION_SCHEMA") + ".TAG_REFERENCES_ALL_COLUMNS("
                        + Literals.text(dialect.table(table)) + ", 'table'))",
                row -> {
                    if (row.getString(5).equals("COLUMN")) {
                        byColumn.computeIfAbsent(row.getString(1), column -> new TreeSet<>())
                                .add(Stream.of(row.getString(2), row.getString(3), row.getString(4))
                                        .map(Quotes::name)
                                        .collect(joining(".")));
                    }
                    return row.getString(5);
                });
        return new ColumnTags(byColumn, levels.contains("TABLE"));
    }

    @Override
    public Commit load(TableId table, Batch batch) throws SQLException, IOException {
        return ingestion.load(table, batch);
    }

    /** Even with IF NOT EXISTS, creating a schema needs a right that users of an existing one may lack. */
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
        return topics.open(session, request, request.format() instanceof IcebergFormat iceberg ? iceberg.version() : 0);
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
