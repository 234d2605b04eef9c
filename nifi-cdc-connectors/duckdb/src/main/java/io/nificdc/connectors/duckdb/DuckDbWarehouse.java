package io.nificdc.connectors.duckdb;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.RowReader;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.ValueRange;
import io.nificdc.connectors.duckdb.slice.MeasuredTable;
import io.nificdc.connectors.duckdb.slice.MergeSlicer;
import io.nificdc.connectors.duckdb.slice.Slicing;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.dialect.TableFormat;
import io.nificdc.connectors.sql.warehouse.Appender;
import io.nificdc.connectors.sql.warehouse.ExistingColumn;
import io.nificdc.connectors.sql.warehouse.LargeValueStrategy;
import io.nificdc.connectors.sql.warehouse.SnapshotPublisher;
import io.nificdc.connectors.sql.warehouse.TopicSupport;
import io.nificdc.connectors.sql.warehouse.TransactionRules;
import io.nificdc.connectors.sql.warehouse.UpsertStrategy;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;

/** An embedded DuckDB file as the destination. */
public final class DuckDbWarehouse implements Warehouse, TopicSupport {
    /**
     * DuckDB's driver has no error codes, but each message begins with its class. These classes blame the statement.
     */
    private static final Pattern PERMANENT = Pattern.compile(
            "^(Binder|Catalog|Constraint|Conversion|Dependency|Extension Autoloading|Invalid Input|Not implemented|Out of Range|Parser|Permission) Error");

    /**
     * These classes blame the file, the disk or another session. A message without a class is the connector's own or
     * the driver's.
     */
    private static final Pattern TRANSIENT =
            Pattern.compile("^(IO|FATAL|Connection|INTERRUPT|TransactionContext) Error|^(?![\\w ]+ Error: )");

    /** An error about a row quotes its value, so the message is cut where the value may begin. */
    private static final Pattern QUOTED_VALUE = Pattern.compile(
            "^(.*?(?:Constraint|Conversion|Invalid Input|Out of Range) Error: .*?)(?:['\"(]|(?<=value )[-\\d]).*");

    private static final Pattern FATAL = Pattern.compile("^(FATAL|INTERNAL) Error|Detach and reattach");

    private final Path path;
    private final long memoryLimitBytes;
    private final DuckDbAccess.Role role;
    private final DuckDbFile file;
    private final AtomicBoolean open = new AtomicBoolean(true);
    private final DuckDbDialect dialect = new DuckDbDialect();

    public DuckDbWarehouse(Path path, long memoryLimitBytes) {
        this(path, memoryLimitBytes, DuckDbAccess.Role.CONNECTOR);
    }

    private DuckDbWarehouse(Path path, long memoryLimitBytes, DuckDbAccess.Role role) {
        try {
            this.path = path.toFile().getCanonicalFile().toPath();
        } catch (IOException e) {
            throw new UnavailableException(path + " cannot be used: " + e.getMessage(), e);
        }
        this.memoryLimitBytes = memoryLimitBytes;
        this.role = role;
        this.file = DuckDbFile.share(this.path);
    }

    /** Opens the warehouse for a command, which asks a running connector for the file. */
    public static DuckDbWarehouse borrowing(Path path, long memoryLimitBytes) {
        return new DuckDbWarehouse(path, memoryLimitBytes, DuckDbAccess.Role.BORROWER);
    }

    @Override
    public String uri() {
        return "duckdb:" + path;
    }

    @Override
    public List<CheckResult> check() {
        String step = "DuckDB file";
        Path folder = path.getParent();
        if (folder == null || Files.isDirectory(path)) {
            return List.of(CheckResult.failed(
                    step, path + " is a folder. Name a file, such as " + path.resolve("copy.duckdb")));
        }
        if (path.toString().contains("?")) {
            return List.of(CheckResult.failed(
                    step, "DuckDB cannot write to a path with a ? in it. Choose another than " + path));
        }
        if (!Files.isDirectory(folder)) {
            return List.of(CheckResult.failed(step, "Its folder does not exist. Run: mkdir -p '" + folder + "'"));
        }
        if (!Files.isWritable(folder) || (Files.exists(path) && !Files.isWritable(path))) {
            return List.of(CheckResult.failed(
                    step,
                    "It or its folder cannot be written. Run: chown " + System.getProperty("user.name") + " '" + folder
                            + "' '" + path + "'"));
        }
        Path temporary = new PrivateFiles(path).temporaryFolder();
        if (Files.exists(temporary) && !(Files.isDirectory(temporary) && Files.isWritable(temporary))) {
            return List.of(CheckResult.failed(
                    step,
                    temporary + " must be a folder that " + System.getProperty("user.name")
                            + " can write to. Move it away, and the connector makes a new one."));
        }
        if (Files.exists(path)) {
            try {
                connect().close();
            } catch (SQLException e) {
                return List.of(CheckResult.failed(step, path + ": " + explain(e)));
            }
        }
        return List.of(CheckResult.passed(step, path + " can be written."));
    }

    @Override
    public boolean hasVanished() {
        return Files.notExists(path);
    }

    @Override
    public Dialect dialect() {
        return dialect;
    }

    @Override
    public ValueRange valueRange() {
        return ValueRange.WIDE;
    }

    @Override
    public TransactionRules transactions() {
        return new DuckDbTransactions();
    }

    @Override
    public UpsertStrategy upserts() {
        return new DeleteInsertUpsert();
    }

    @Override
    public SnapshotPublisher snapshots() {
        return new LoadTablePromotion(this);
    }

    @Override
    public LargeValueStrategy newLargeValueStrategy() {
        return new MergeSlicer(this, file::slicing);
    }

    @Override
    public TableFormat format(Session session) {
        return dialect;
    }

    @Override
    public Session connect() throws SQLException {
        return file.connect(memoryLimitBytes, role);
    }

    /**
     * The information schema would list the columns of every table first, and DESCRIBE mistakes a missing table for a
     * file.
     */
    @Override
    public SequencedMap<String, ExistingColumn> columns(Session session, TableId table) throws SQLException {
        SequencedMap<String, ExistingColumn> columns = new LinkedHashMap<>();
        try {
            session.query(
                            "SELECT name, type, \"notnull\" AND dflt_value IS NULL FROM pragma_table_info("
                                    + Quotes.text(dialect.table(table)) + ")",
                            row -> Map.entry(
                                    row.getString(1),
                                    new ExistingColumn(row.getString(2), false, row.getBoolean(3), null)))
                    .forEach(column -> columns.put(column.getKey(), column.getValue()));
        } catch (SQLException e) {
            if (!isMissing(e)) {
                throw e;
            }
        }
        return columns;
    }

    static boolean isMissing(SQLException failure) {
        return String.valueOf(failure.getMessage()).startsWith("Catalog Error");
    }

    @Override
    public void copyTable(Session session, TableId table, TableId copy) throws SQLException {
        Slicing slicing = file.slicing().orElse(null);
        if (slicing != null && columns(session, copy).isEmpty()) {
            new MeasuredTable(session, this, slicing, table).copyTo(dialect, copy);
        } else {
            session.execute(
                    "CREATE TABLE IF NOT EXISTS " + dialect.table(copy) + " AS SELECT * FROM " + dialect.table(table));
        }
    }

    @Override
    public PendingLoad load(TableId table, Batch batch) throws SQLException, IOException {
        try (Session session = connect();
                RowReader rows = batch.open()) {
            BatchFunction.insert(session, dialect.table(table), batch.schema(), rows);
        }
        return PendingLoad.DONE;
    }

    @Override
    public TopicSupport topics() {
        return this;
    }

    @Override
    public void prepareTopicTable(Session session, TableId table) throws SQLException {
        OffsetTableAppender.forget(session, table);
        session.execute(dialect.createSchema(table.schema()));
    }

    @Override
    public Appender appender(Session session, Appender.Request request) throws SQLException {
        return new OffsetTableAppender(this, session, request);
    }

    @Override
    public void maintain() throws SQLException {
        file.checkpointIfDue();
    }

    @Override
    public Fault classify(SQLException failure) {
        String message = String.valueOf(failure.getMessage());
        if (message.contains("Out of Memory") || message.contains("failed to pin block")) {
            return Fault.OUT_OF_MEMORY;
        }
        if (PERMANENT.matcher(message).find()) {
            return Fault.PERMANENT;
        }
        return TRANSIENT.matcher(message).find() ? Fault.TRANSIENT : Fault.TIMEOUT_OR_INTERNAL;
    }

    @Override
    public String explain(SQLException failure) {
        ErrorLog.log(DuckDbWarehouse.class, "A statement has failed", failure);
        String message = QUOTED_VALUE
                .matcher(
                        String.valueOf(failure.getMessage()).lines().findFirst().orElse(""))
                .replaceFirst("$1...");
        if (FATAL.matcher(message).find()) {
            file.reopenSoon();
        }
        if (classify(failure) != Fault.OUT_OF_MEMORY) {
            return message;
        }
        file.noteOutOfMemory();
        if (message.contains("Failed to commit")) {
            file.recoverIndexes();
        }
        return message + ". Raise DuckDB Memory Limit";
    }

    @Override
    public void close() {
        if (open.getAndSet(false)) {
            file.unshare();
        }
    }
}
