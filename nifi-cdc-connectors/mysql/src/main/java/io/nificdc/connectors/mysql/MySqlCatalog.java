package io.nificdc.connectors.mysql;

import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.SourceCatalog;
import io.nificdc.api.source.SourceTable;
import io.nificdc.connectors.mysql.server.MySqlServer;
import io.nificdc.connectors.mysql.snapshot.TableCatalog;
import java.util.List;
import java.util.Set;

/**
 * Lists and describes the tables of a MySQL or MariaDB server, as information_schema shows them now. The descriptions
 * serve snapshots only: the log is decoded with the table maps in it.
 */
final class MySqlCatalog implements SourceCatalog {
    private final MySqlServer server;
    private final TableCatalog catalog;

    MySqlCatalog(MySqlServer server, TableCatalog catalog) {
        this.server = server;
        this.catalog = catalog;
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
    public String howToSelect() {
        return "Set Included Table Names, or an Included Table Regex that matches the whole of database.table."
                + " The login sees only the tables that it may read: GRANT SELECT ON <database>.* TO <user>";
    }

    @Override
    public List<String> warnings(TableId table, List<String> logicalKey) {
        return catalog.warnings(table, logicalKey);
    }

    @Override
    public List<CheckResult> advise(Set<TableId> tables) {
        return List.of(server.call(BinlogRetention::read).check());
    }
}
