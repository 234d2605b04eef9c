package io.nificdc.connectors.sql.warehouse;

import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;

/** How a warehouse's transactions behave, where a merge has to allow for it. */
public interface TransactionRules {
    /** Runs DDL and the statements that go with it. They are one transaction only where DDL can be part of one. */
    void runDdl(Session session, Session.Action ddl) throws SQLException;

    /** Runs a merge's DDL and then its transaction, which includes the DDL where the warehouse allows that. */
    <T> T runMerge(Session session, Session.Action ddl, Session.Work<T> transaction) throws SQLException;

    /** Returns how many statements a merge's transaction may run at once. Call this before {@link #runMerge}. */
    default int concurrentStatements(Session session) throws SQLException {
        return 1;
    }

    /** Returns false only if the query has no rows now, and cannot get any before the open transaction ends. */
    boolean mayHaveRows(Session session, String query) throws SQLException;

    /**
     * Returns the memory that changes take until they are written out, or 0 if that is not known. Only the difference
     * between two answers has a meaning.
     */
    long uncommittedBytes(Session session) throws SQLException;
}
