package io.nificdc.connectors.postgresql;

import io.nificdc.api.model.TableId;
import io.nificdc.api.source.Source;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.postgresql.server.PostgresLogin;
import io.nificdc.servers.postgresql.LocalPostgres;
import io.nificdc.servers.source.LocalSource;
import io.nificdc.testkit.source.Pipeline;
import io.nificdc.testkit.source.SharedPostgres;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;

/** A pipeline from a schema of its own in PostgreSQL. */
final class PostgresPipeline extends Pipeline {
    /** These take effect at the next {@link #restart}. */
    LocalPostgres postgres;

    String publication = LocalPostgres.PUBLICATION;
    String slot = "";
    PostgresLogin login;

    PostgresPipeline(Path folder, LocalPostgres postgres) throws SQLException {
        super(folder, SharedPostgres.newSchema(postgres));
        moveTo(postgres);
    }

    void moveTo(LocalPostgres other) {
        restart();
        postgres = other;
        login = loginTo(other);
    }

    @Override
    public LocalSource server() {
        return postgres;
    }

    @Override
    public Source source() {
        return new PostgresSource(login, publication, slot);
    }

    @Override
    public List<TableId> allTables() throws SQLException {
        try (Session session = postgres.admin()) {
            return session.query(
                    "SELECT relname FROM pg_class WHERE relnamespace = ?::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition",
                    row -> table(row.getString(1)),
                    database);
        }
    }

    @Override
    public Map<String, String> stream() {
        return status().entries("wal.position", "wal.position.rewind");
    }

    /** Each script is one transaction. */
    void execute(String... scripts) throws SQLException {
        postgres.execute(ArrayUtils.insert(0, scripts, "SET search_path = " + database));
    }

    int version() throws SQLException {
        return Integer.parseInt(postgres.query("SHOW server_version_num")) / 10_000;
    }

    /** Reads through a publication of its own from now on. */
    void publish(String what) throws SQLException {
        publication = "Of " + database + "'s";
        execute("CREATE PUBLICATION " + Quotes.name(publication) + " " + what);
    }

    /** Leaves the shared server as it was, but for the schema. */
    @Override
    public void close() {
        super.close();
        try {
            postgres.dropSlots("%");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The connector's login on a server. */
    static PostgresLogin loginTo(LocalPostgres server) {
        return new PostgresLogin(server.url(), LocalPostgres.USER, server.password(), "");
    }
}
