package io.nificdc.servers.source;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.servers.copy.Copy;
import java.sql.SQLException;
import java.util.List;

/** Two tables between which money moves, so that any state that the source never had shows in their sum. */
public interface Accounts {
    int FIRST_BALANCE = 100;

    /** What a copy shows. */
    record Balance(long total, long stamp) {}

    List<TableId> tables();

    /** In each table, at first. */
    int accounts();

    default long total() {
        return 2L * accounts() * FIRST_BALANCE;
    }

    /** Commits the next number, so that a copy shows how far it has come. */
    long stamp() throws SQLException;

    Balance read(Session session, Copy copy) throws SQLException;

    Traffic transfers(long seed);
}
