package io.nificdc.sandbox.replication;

import static java.util.stream.Collectors.joining;

import io.nificdc.sandbox.Logs;
import io.nificdc.sandbox.SharedMySql;
import io.nificdc.sandbox.mysql.Bank;
import io.nificdc.sandbox.source.Accounts;
import java.sql.SQLException;
import java.util.stream.IntStream;

class MySqlContractTest extends SourceContract {
    private MySqlPipeline own;

    @Override
    Pipeline newPipeline(boolean losesLog) throws SQLException {
        own = new MySqlPipeline(folder, losesLog ? SharedMySql.withDisposableLog() : SharedMySql.SERVER);
        return own;
    }

    @Override
    void create(String table) throws SQLException {
        own.execute("CREATE TABLE " + table + " (id INT PRIMARY KEY, v INT)");
    }

    @Override
    void put(String table, int plus, int... keys) throws SQLException {
        own.execute(IntStream.of(keys)
                .mapToObj(key -> "(" + key + ", " + (key + plus) + ")")
                .collect(joining(", ", "INSERT INTO " + table + " VALUES ", " ON DUPLICATE KEY UPDATE v = VALUES(v)")));
    }

    @Override
    void delete(String table, int key) throws SQLException {
        own.execute("DELETE FROM " + table + " WHERE id = " + key);
    }

    @Override
    void drop(String table) throws SQLException {
        own.execute("DROP TABLE " + table);
    }

    @Override
    void rename(String table, String to) throws SQLException {
        own.execute("RENAME TABLE " + table + " TO " + to);
    }

    @Override
    void loseLog() throws SQLException {
        Logs.purge(own.mysql);
    }

    @Override
    Accounts newBank() throws SQLException {
        return new Bank(own.mysql, own.database);
    }

    @Override
    String value() {
        return "v";
    }
}
