package io.nificdc.standin;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/** The account's only database, and its warehouse. This class is thread-safe. */
final class Database implements AutoCloseable {

    final Settings settings;
    final Path stage;
    final Set<String> schemas = ConcurrentHashMap.newKeySet();
    final Map<TableId, Table> tables = new ConcurrentHashMap<>();
    final TableLocks locks = new TableLocks();
    final VirtualWarehouse warehouse;
    final LongAdder loadedRows = new LongAdder();
    final Stages stages = new Stages(this);
    final PipeService pipes = new PipeService(this);
    /** The schemas that have a stage named BATCHES. All these stages share one folder. */
    final Set<String> batchStages = ConcurrentHashMap.newKeySet();

    /** The roles, other than its owner, that may use each schema. */
    final Map<String, Set<String>> schemaUsers = new ConcurrentHashMap<>();

    private final DuckDBConnection engine;

    Database(Settings settings, Path folder) throws SQLException, IOException {
        this.settings = settings;
        this.warehouse = new VirtualWarehouse(settings);
        this.stage = Files.createDirectories(folder.resolve("stage"));
        Properties options = new Properties();
        options.putAll(Map.of(
                "autoinstall_known_extensions",
                "false",
                "temp_directory",
                folder.resolve("spill").toString()));
        engine = new DuckDBDriver().connect("jdbc:duckdb:", options).unwrap(DuckDBConnection.class);
        try (Session session = connect()) {
            for (String setUp : List.of(
                    "SET GLOBAL TimeZone = 'UTC'",
                    // Most statements are tiny, and waiting for a worker thread would add to their modelled delays.
                    "SET GLOBAL threads = 1",
                    "SET GLOBAL disabled_optimizers = 'top_n_window_elimination'",
                    "CREATE MACRO sysdate() AS make_timestamp(epoch_us(now()))",
                    "CREATE MACRO parse_json(x, mode) AS CASE WHEN x IS NULL THEN NULL WHEN json_valid(x) AND mode = 'd' THEN {'j': x} ELSE error('Error parsing JSON') END",
                    "CREATE MACRO to_json(x) AS x.j",
                    "CREATE MACRO get(x, name) AS json_extract_string(x.j, name)",
                    "CREATE MACRO hex_encode(x) AS hex(x)",
                    "CREATE MACRO hex_decode_binary(x) AS from_hex(x)")) {
                session.execute(setUp);
            }
        }
    }

    Session connect() throws SQLException {
        return new Session(engine.duplicate());
    }

    void requireDatabase(String name) {
        if (!name.equals(Settings.DATABASE) || !settings.has(Settings.Grant.USAGE_ON_DATABASE)) {
            throw SnowflakeError.missing("Database", name);
        }
    }

    /** Resolves a table's name, which must be fully qualified. */
    TableId resolve(List<String> name) {
        if (name.size() != 3) {
            throw SnowflakeError.invalid("the name " + name + " is not fully qualified");
        }
        requireDatabase(name.getFirst());
        if (!schemas.contains(name.get(1))) {
            throw SnowflakeError.missing("Schema", name.get(1));
        }
        return new TableId(name.get(1), name.get(2));
    }

    /** Reads the name of a stage for batches after its @, and throws unless it exists. */
    void requireBatchStage(SqlTokens sql) {
        String schema = sql.name();
        sql.expect(".BATCHES");
        if (!batchStages.contains(schema)) {
            throw SnowflakeError.missing("Stage", "BATCHES");
        }
    }

    Set<String> usersOf(List<String> schema) {
        return requireNonNull(schemaUsers.get(
                resolve(List.of(schema.getFirst(), schema.getLast(), "")).schema()));
    }

    Table table(List<String> name) {
        return Optional.ofNullable(tables.get(resolve(name)))
                .orElseThrow(() -> SnowflakeError.missing("Table", String.join(".", name)));
    }

    void drop(Session session, Table table) throws SQLException {
        session.execute((table.isView() ? "DROP VIEW " : "DROP TABLE ") + table.inDuckDb);
        tables.remove(table.id);
    }

    /** Returns why a row of text cannot go into the given columns, or empty if it can. */
    static Optional<String> errorIn(List<Table.Field> fields, List<@Nullable String> row) {
        if (row.size() != fields.size()) {
            return Optional.of("Number of columns in file does not match that of the corresponding table");
        }
        return IntStream.range(0, row.size())
                .filter(i -> Optional.ofNullable(row.get(i))
                        .map(text -> !fields.get(i).type.accepts(text))
                        .orElse(fields.get(i).required))
                .mapToObj(i -> "Failed to cast a value to " + fields.get(i).type + " for column " + fields.get(i).name)
                .findFirst();
    }

    /** Stores and commits rows of text that have passed {@link #errorIn}. */
    void insert(Table table, List<Table.Field> fields, List<List<@Nullable String>> rows) throws SQLException {
        try (Session session = connect()) {
            session.execute(fields.stream()
                    .map(field -> field.inDuckDb() + " VARCHAR")
                    .collect(joining(", ", "CREATE TEMP TABLE loaded (", ")")));
            try (DuckDBAppender appender =
                    session.connection().unwrap(DuckDBConnection.class).createAppender("temp", "main", "loaded")) {
                for (List<@Nullable String> row : rows) {
                    appender.beginRow();
                    for (String value : row) {
                        appender.append(value);
                    }
                    appender.endRow();
                }
            }
            session.execute(fields.stream()
                    .map(field -> switch (field.type.family()) {
                                case BINARY -> "from_base64(" + field.inDuckDb() + ")";
                                case VARIANT -> "parse_json(" + field.inDuckDb() + ", 'd')";
                                default -> field.inDuckDb();
                            }
                            + " AS " + field.inDuckDb())
                    .collect(joining(", ", "INSERT INTO " + table.inDuckDb + " BY NAME SELECT ", " FROM loaded")));
        }
        loadedRows.add(rows.size());
    }

    @Override
    public void close() throws SQLException {
        engine.close();
    }
}
