package io.nificdc.standin;

import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/** Runs the statements of one login, each with its delay. Several can run at once. */
final class UserSession implements AutoCloseable {
    private static final Set<String> CONTROL = Set.of("BEGIN", "COMMIT", "ROLLBACK");
    private static final Set<String> DDL = Set.of("CREATE", "ALTER", "DROP", "GRANT", "REVOKE");
    private static final Set<String> LOCKING = Set.of("UPDATE", "DELETE", "MERGE");

    final String queryTag;

    private final Database database;
    private final SessionTransaction transaction;
    private final boolean hasWarehouse;
    private final List<Table> temporaryTables = new CopyOnWriteArrayList<>();
    private final Object oneWriteAtATime = new Object();

    UserSession(Database database, boolean hasWarehouse, String queryTag) throws SQLException {
        this.database = database;
        this.transaction = new SessionTransaction(database);
        this.hasWarehouse = hasWarehouse;
        this.queryTag = queryTag;
    }

    StatementResult run(SqlTokens sql) {
        String verb = sql.peek(0).text();
        boolean controlsTransaction =
                CONTROL.contains(verb) || (verb.equals("ALTER") && sql.peek(1).is("SESSION"));
        transaction.enter(controlsTransaction, DDL.contains(verb));
        try {
            return controlsTransaction ? control(sql) : answer(verb, sql);
        } catch (SQLException e) {
            String message = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
            throw message.matches("(Binder|Catalog|Parser) Error.*")
                    ? SnowflakeError.invalid(message)
                    : message.matches("(Conversion|Constraint|Invalid Input|Out of Range) Error.*")
                            ? SnowflakeError.badData(message)
                            : SnowflakeError.internal(message);
        } finally {
            transaction.leave();
        }
    }

    private StatementResult control(SqlTokens sql) throws SQLException {
        if (sql.accept("BEGIN")) {
            latency().await(Latency.Step.METADATA);
            transaction.begin();
        } else if (sql.accept("ALTER SESSION SET AUTOCOMMIT =")) {
            latency().await(Latency.Step.METADATA);
            transaction.setAutocommit(sql.next().is("TRUE"));
        } else if (sql.peek(0).is("ALTER")) {
            throw sql.unexpected();
        } else {
            latency().await(Latency.Step.COMMIT_OR_DDL);
            transaction.end(sql.next().text());
        }
        sql.expectEnd();
        return StatementResult.DONE;
    }

    private StatementResult answer(String verb, SqlTokens sql) throws SQLException {
        if (DDL.contains(verb)) {
            latency().await(Latency.Step.COMMIT_OR_DDL);
            transaction.end("COMMIT");
            return define(sql);
        }
        if (sql.accept("COPY INTO")) {
            return database.warehouse.run(() -> {
                latency().await(Latency.Step.DML);
                return new CopyCommand(database, sql).run();
            });
        }
        if (verb.equals("INSERT") || LOCKING.contains(verb)) {
            return write(verb, new DuckDbTranslation(sql, database));
        }
        if (!verb.equals("SELECT")) {
            latency().await(Latency.Step.METADATA);
        }
        if (sql.accept("REMOVE")) {
            return database.stages.remove(sql);
        }
        Optional<StatementResult> described = new ShowCommands(database, sql).answer(hasWarehouse);
        if (described.isPresent()) {
            return described.get();
        }
        if (!verb.equals("SELECT")) {
            throw sql.unexpected();
        }
        return select(new DuckDbTranslation(sql, database));
    }

    private StatementResult define(SqlTokens sql) throws SQLException {
        return transaction.read(engine -> {
            synchronized (database.tables) {
                DdlCommands ddl = new DdlCommands(database, engine, sql);
                if (sql.accept("CREATE TEMPORARY TABLE")) {
                    temporaryTables.add(ddl.createTemporary());
                } else {
                    ddl.run();
                }
            }
            return StatementResult.DONE;
        });
    }

    private StatementResult select(DuckDbTranslation query) throws SQLException {
        return database.warehouse.run(() -> {
            long began = System.nanoTime();
            StatementResult result = transaction.read(engine -> new DuckDbStatements(engine).select(query.text()));
            long furtherTables = query.tables.stream().distinct().skip(1).count();
            Latency.await(
                    began,
                    latency()
                            .of(Latency.Step.SELECT)
                            .plus(latency().of(Latency.Step.FURTHER_TABLE_IN_SELECT, furtherTables)));
            return result;
        });
    }

    private StatementResult write(String verb, DuckDbTranslation statement) throws SQLException {
        if (!transaction.takesWrite()) {
            TableLocks.Holder alone = new TableLocks.Holder() {};
            try (Session own = database.connect()) {
                return write(verb, statement, alone, own::inTransaction);
            } finally {
                database.locks.releaseAll(alone);
            }
        }
        if (database.settings.concurrentWrites == Settings.ConcurrentWrites.ONE_AT_A_TIME) {
            synchronized (oneWriteAtATime) {
                return write(verb, statement, transaction, transaction::write);
            }
        }
        return write(verb, statement, transaction, transaction::write);
    }

    /** The DuckDB transaction that a write runs in. */
    @FunctionalInterface
    private interface Scope {
        long run(Session.Work<Long> work) throws SQLException;
    }

    private StatementResult write(String verb, DuckDbTranslation statement, TableLocks.Holder holder, Scope scope)
            throws SQLException {
        if (LOCKING.contains(verb)) {
            database.locks.acquire(statement.tables.getFirst(), holder);
        }
        return database.warehouse.run(() -> {
            long began = System.nanoTime();
            long sourceRows = verb.equals("MERGE") && !latency().isNone()
                    ? scope.run(engine -> engine.queryLong(statement.countSourceRows()))
                    : 0;
            long changed = scope.run(engine -> new DuckDbStatements(engine).write(verb, statement));
            Latency.await(
                    began,
                    verb.equals("MERGE")
                            ? latency().of(Latency.Step.MERGE).plus(latency().of(Latency.Step.MERGED_ROW, sourceRows))
                            : latency().of(Latency.Step.DML));
            return StatementResult.count(StatementResult.MERGE, "number of rows", changed);
        });
    }

    private Latency latency() {
        return database.settings.latency;
    }

    @Override
    public void close() throws SQLException {
        transaction.close();
        for (Table table : temporaryTables) {
            try (Session engine = database.connect()) {
                database.drop(engine, table);
            }
        }
    }
}
