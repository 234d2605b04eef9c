package io.nificdc.connectors.mysql;

import io.nificdc.connectors.mysql.binlog.BinlogOffsets;
import io.nificdc.connectors.mysql.binlog.BinlogStream;
import io.nificdc.connectors.mysql.server.Charsets;
import io.nificdc.connectors.mysql.server.LogStatus;
import io.nificdc.connectors.mysql.server.MySqlLogin;
import io.nificdc.connectors.mysql.server.MySqlServer;
import io.nificdc.connectors.mysql.snapshot.TableCatalog;
import io.nificdc.connectors.sql.Session;
import io.nificdc.core.model.Check;
import io.nificdc.core.model.Position;
import io.nificdc.core.model.TableId;
import io.nificdc.core.model.UnavailableException;
import io.nificdc.core.source.ChangeStream;
import io.nificdc.core.source.Source;
import io.nificdc.core.source.SourceTable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** A MySQL server as the source. Its timeline is the server's UUID. */
public final class MySqlSource implements Source {
    static final Duration GRACE_WITHOUT_GTIDS = Duration.ofSeconds(2);

    private static final int BARRIER_SECONDS = 10;

    private final MySqlServer server;
    private final Charsets charsets;
    private final TableCatalog catalog;

    /** Connects only when first used. */
    public MySqlSource(MySqlLogin login) {
        this.server = new MySqlServer(login);
        this.charsets = new Charsets(server);
        this.catalog = new TableCatalog(server, charsets);
    }

    @Override
    public String uri() {
        return server.login().uri();
    }

    @Override
    public List<Check> check() {
        return ServerChecks.run(server.login());
    }

    @Override
    public List<TableId> tables() {
        return catalog.tables();
    }

    @Override
    public SourceTable describe(TableId table) {
        return catalog.describe(table);
    }

    @Override
    public Position now() {
        return server.call(session -> {
            LogStatus status = LogStatus.read(session);
            return BinlogOffsets.position(session.queryText("SELECT @@server_uuid"), status.file(), status.position());
        });
    }

    /**
     * A transaction reaches the log before queries see it. In between it owns its GTID, so waiting for the owned ones
     * covers all that is in the log, without knowing the GTID set of any position.
     */
    @Override
    public void awaitVisible() {
        boolean visible = server.call(session -> {
            if (!hasGtids(session)) {
                return session.queryLong("SELECT SLEEP(?)", GRACE_WITHOUT_GTIDS.toSeconds()) == 0;
            }
            String owned = session.queryText("SELECT @@GLOBAL.gtid_owned").replaceAll("#\\d+", "");
            return session.queryLong("SELECT WAIT_FOR_EXECUTED_GTID_SET(?, ?)", owned, BARRIER_SECONDS) == 0;
        });
        if (!visible) {
            throw new UnavailableException("Snapshots wait for a transaction that " + uri()
                    + " has been committing for " + BARRIER_SECONDS + " s");
        }
    }

    static boolean hasGtids(Session session) throws SQLException {
        return session.queryText("SELECT @@GLOBAL.gtid_mode").equals("ON");
    }

    @Override
    public ChangeStream read(Position from) {
        return new BinlogStream(server.login(), charsets, from);
    }

    @Override
    public void close() {
        server.close();
    }
}
