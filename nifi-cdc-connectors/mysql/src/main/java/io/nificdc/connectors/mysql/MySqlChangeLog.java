package io.nificdc.connectors.mysql;

import io.nificdc.api.model.Position;
import io.nificdc.api.model.SuspectedDrift;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.ChangeLog;
import io.nificdc.api.source.ChangeStream;
import io.nificdc.api.source.LogContinuity;
import io.nificdc.api.source.StartPoint;
import io.nificdc.connectors.mysql.binlog.BinlogSettingsMonitor;
import io.nificdc.connectors.mysql.binlog.BinlogStream;
import io.nificdc.connectors.mysql.binlog.LogFinder;
import io.nificdc.connectors.mysql.server.BinlogOffsets;
import io.nificdc.connectors.mysql.server.Charsets;
import io.nificdc.connectors.mysql.server.LogStatus;
import io.nificdc.connectors.mysql.server.MySqlServer;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The binary log of a MySQL or MariaDB server. */
final class MySqlChangeLog implements ChangeLog {
    private final MySqlServer server;
    private final Charsets charsets;

    MySqlChangeLog(MySqlServer server, Charsets charsets) {
        this.server = server;
        this.charsets = charsets;
    }

    @Override
    public Position end() {
        return server.call(session -> {
            LogStatus status = LogStatus.read(session);
            return BinlogOffsets.position(
                    session.queryText("SELECT " + MySqlServer.IDENTITY), status.file(), status.position(), "");
        });
    }

    @Override
    public Position begin(String installation) {
        return locate(new StartPoint.Latest());
    }

    @Override
    public ChangeStream open(Position from, Map<TableId, List<String>> tables) {
        return new BinlogStream(
                server,
                charsets,
                from,
                tables.keySet(),
                new BinlogSettingsMonitor(server, tables.keySet())::checkIfDue);
    }

    @Override
    public LogContinuity trace(Position from) {
        server.followHostName();
        return server.call(session -> new LogFinder(server.login(), session).trace(from));
    }

    @Override
    public Position locate(StartPoint place, Position checkpoint) {
        return locate(place);
    }

    private Position locate(StartPoint place) {
        return server.call(session -> new LogFinder(server.login(), session).locate(place));
    }

    @Override
    public Optional<SuspectedDrift> unloggedChanges(Position checkpoint) {
        return ServerChecks.whyUnlogged(server.login(), checkpoint.timeline().server())
                .map(SuspectedDrift::missedChanges);
    }
}
