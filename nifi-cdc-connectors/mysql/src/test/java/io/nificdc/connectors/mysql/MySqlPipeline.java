package io.nificdc.connectors.mysql;

import io.nificdc.api.model.TableId;
import io.nificdc.api.source.Source;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.server.MySqlLogin;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.servers.source.LocalSource;
import io.nificdc.testkit.source.Pipeline;
import io.nificdc.testkit.source.SharedMySql;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** A pipeline from a database of its own on a MySQL server. */
public final class MySqlPipeline extends Pipeline {
    public LocalMySql mysql;

    /** Takes effect at the next {@link #restart}. */
    public MySqlLogin login;

    public MySqlPipeline(Path folder, LocalMySql mysql) throws SQLException {
        this(folder, mysql, SharedMySql.newDatabase(mysql));
    }

    public MySqlPipeline(Path folder, LocalMySql mysql, String database) {
        super(folder, database);
        this.mysql = mysql;
        this.login = loginTo(mysql);
    }

    @Override
    public LocalSource server() {
        return mysql;
    }

    @Override
    public Source source() {
        return new MySqlSource(login);
    }

    @Override
    public List<TableId> allTables() throws SQLException {
        try (Session session = mysql.admin()) {
            return session.query(
                    "SHOW FULL TABLES FROM " + database + " WHERE Table_type = 'BASE TABLE'",
                    row -> table(row.getString(1)));
        }
    }

    @Override
    public Map<String, String> stream() {
        return status().entries("binlog.position.dml", "binlog.position.rewind");
    }

    public void execute(String script) throws SQLException {
        mysql.execute("USE " + database + ";\n" + script);
    }

    /** Leads the URL to another server. */
    public void moveTo(LocalMySql other) {
        restart();
        mysql = other;
        login = loginTo(other);
    }

    /** The connector's login on a server. */
    public static MySqlLogin loginTo(LocalMySql server) {
        return new MySqlLogin(server.url(), LocalMySql.USER, server.password());
    }
}
