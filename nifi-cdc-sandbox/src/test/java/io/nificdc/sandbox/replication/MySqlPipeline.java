package io.nificdc.sandbox.replication;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.MySqlSource;
import io.nificdc.connectors.mysql.server.MySqlLogin;
import io.nificdc.core.model.TableId;
import io.nificdc.core.source.Source;
import io.nificdc.sandbox.SharedMySql;
import io.nificdc.sandbox.mysql.LocalMySql;
import io.nificdc.sandbox.source.LocalSource;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** A pipeline from a database of its own on a MySQL server. */
final class MySqlPipeline extends Pipeline {
    LocalMySql mysql;

    /** Takes effect at the next {@link #restart}. */
    MySqlLogin login;

    MySqlPipeline(Path folder, LocalMySql mysql) throws SQLException {
        this(folder, mysql, SharedMySql.newDatabase(mysql));
    }

    MySqlPipeline(Path folder, LocalMySql mysql, String database) {
        super(folder, database);
        this.mysql = mysql;
        this.login = loginTo(mysql);
    }

    @Override
    LocalSource server() {
        return mysql;
    }

    @Override
    Source source() {
        return new MySqlSource(login);
    }

    @Override
    List<TableId> allTables() throws SQLException {
        try (Session session = mysql.admin()) {
            return session.query(
                    "SHOW FULL TABLES FROM " + database + " WHERE Table_type = 'BASE TABLE'",
                    row -> table(row.getString(1)));
        }
    }

    @Override
    Map<String, String> stream() {
        return status().entries("binlog.position.dml", "binlog.position.rewind");
    }

    void execute(String script) throws SQLException {
        mysql.execute("USE " + database + ";\n" + script);
    }

    /** Leads the URL to another server. */
    void moveTo(LocalMySql other) {
        restart();
        mysql = other;
        login = loginTo(other);
    }

    /** The connector's login on a server. */
    static MySqlLogin loginTo(LocalMySql server) {
        return new MySqlLogin(server.url(), LocalMySql.USER, server.password());
    }
}
