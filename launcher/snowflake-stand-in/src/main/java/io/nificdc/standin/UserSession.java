package io.nificdc.standin;

import io.nificdc.connectors.jdbc.Session;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Runs the statements of one login, and holds its transaction. */
final class UserSession implements AutoCloseable {
    private static final Set<String> DDL = Set.of("CREATE", "ALTER", "DROP");
    private static final Set<String> LOCKING = Set.of("UPDATE", "DELETE", "MERGE");

    final String queryTag;
    private final Database database;
    private final Session engine;
    private final boolean hasWarehouse;
    private final ReentrantLock running = new ReentrantLock();
    private boolean inTransaction;

    /** DuckDB's transaction begins only at the first write, so that it sees what was committed until then. */
    private boolean writing;

    private Instant lastActive = Instant.now();

    UserSession(Database database, boolean hasWarehouse, String queryTag) throws SQLException {
        this.database = database;
        this.engine = database.connect();
        this.hasWarehouse = hasWarehouse;
        this.queryTag = queryTag;
    }

    StatementResult run(SqlTokens sql) {
        running.lock();
        try {
            return answer(sql);
        } catch (SQLException e) {
            String message = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
            throw message.matches("(Binder|Catalog|Parser) Error.*")
                    ? SnowflakeError.invalid(message)
                    : message.matches("(Conversion|Constraint|Invalid Input|Out of Range) Error.*")
                            ? SnowflakeError.badData(message)
                            : SnowflakeError.internal(message);
        } finally {
            lastActive = Instant.now();
            running.unlock();
        }
    }

    private StatementResult answer(SqlTokens sql) throws SQLException {
        String verb = sql.peek(0).text();
        if (sql.accept("BEGIN") || sql.accept("COMMIT") || sql.accept("ROLLBACK")) {
            sql.expectEnd();
            if (verb.equals("BEGIN")) {
                inTransaction = true;
            } else {
                end(verb);
            }
            return StatementResult.DONE;
        }
        if (DDL.contains(verb)) {
            end("COMMIT");
            synchronized (database.tables) {
                new DdlCommands(database, engine, sql).run();
            }
            return StatementResult.DONE;
        }
        if (sql.accept("COPY INTO")) {
            return new CopyCommand(database, sql).run();
        }
        if (sql.accept("REMOVE")) {
            return database.stages.remove(sql);
        }
        Optional<StatementResult> described = new ShowCommands(database, sql).answer(hasWarehouse);
        if (described.isPresent()) {
            return described.get();
        }
        if (!verb.equals("SELECT") && !verb.equals("INSERT") && !LOCKING.contains(verb)) {
            throw sql.unexpected();
        }
        DuckDbTranslation translation = new DuckDbTranslation(sql, database);
        database.useWarehouse();
        return verb.equals("SELECT")
                ? select(translation.text())
                : StatementResult.count(StatementResult.MERGE, "number of rows", write(verb, translation));
    }

    private StatementResult select(String query) throws SQLException {
        try (Statement statement = engine.connection().createStatement();
                ResultSet result = statement.executeQuery(query)) {
            ResultSetMetaData columns = result.getMetaData();
            List<StatementResult.Heading> headings = new ArrayList<>();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                boolean whole = columns.getColumnTypeName(i).matches("INTEGER|BIGINT|HUGEINT|DECIMAL\\(\\d+,0\\)");
                headings.add(new StatementResult.Heading(
                        columns.getColumnLabel(i).replaceAll("\\^(.)", "$1"), whole ? "fixed" : "text"));
            }
            List<List<@Nullable String>> rows = new ArrayList<>();
            while (result.next()) {
                rows.add(new ArrayList<>());
                for (int i = 1; i <= headings.size(); i++) {
                    rows.getLast().add(result.getString(i));
                }
            }
            return new StatementResult(StatementResult.SELECT, headings, rows);
        }
    }

    private long write(String verb, DuckDbTranslation statement) throws SQLException {
        if (LOCKING.contains(verb)) {
            database.writeLock.acquire(this);
        }
        if (!writing) {
            engine.execute("BEGIN");
            writing = true;
        }
        String outcome = "ROLLBACK";
        try {
            if (verb.equals("MERGE")
                    && !engine.query(statement.ambiguousMatches(), row -> true).isEmpty()) {
                throw new SnowflakeError(100090, "42P18", "Duplicate row detected during DML action");
            }
            long changed = engine.execute(statement.text());
            requireLengths(statement.tables.getFirst());
            outcome = "COMMIT";
            return changed;
        } finally {
            if (!inTransaction) {
                end(outcome);
            }
        }
    }

    private void requireLengths(Table table) throws SQLException {
        for (Table.Field field : table.fields) {
            String length = switch (field.type.family()) {
                case VARCHAR -> field.type.size() < DataType.MAX_TEXT_LENGTH ? "length" : "";
                case BINARY -> field.type.size() < DataType.MAX_BINARY_LENGTH ? "octet_length" : "";
                default -> "";
            };
            if (!length.isEmpty()
                    && engine.queryLong("SELECT count(*) FROM " + table.inDuckDb + " WHERE " + length + "("
                                    + field.inDuckDb() + ") > " + field.type.size())
                            > 0) {
                throw SnowflakeError.badData("A value for " + field.name + " is too long and would be truncated");
            }
        }
    }

    private void end(String outcome) throws SQLException {
        inTransaction = false;
        try {
            if (writing) {
                writing = false;
                engine.execute(outcome);
            }
        } finally {
            database.writeLock.release(this);
        }
    }

    /** Rolls back an idle transaction. The client is not told, and its later statements commit one by one. */
    void rollBackIfIdle() throws SQLException {
        if (running.tryLock()) {
            try {
                if (Instant.now().isAfter(lastActive.plus(database.settings.idleBeforeRollback))) {
                    end("ROLLBACK");
                }
            } finally {
                running.unlock();
            }
        }
    }

    @Override
    public void close() throws SQLException {
        running.lock();
        try (engine) {
            end("ROLLBACK");
        } finally {
            running.unlock();
        }
    }
}
