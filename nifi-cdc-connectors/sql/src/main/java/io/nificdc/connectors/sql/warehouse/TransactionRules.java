package io.nificdc.connectors.sql.warehouse;

import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;

/** How a warehouse's transactions behave, where a merge has to allow for it. */
public interface TransactionRules {
    /** Makes sure that a transaction is open after the merge's DDL, which some warehouses commit on their own. */
    void resumeAfterDdl(Session session) throws SQLException;

    /** Returns false only if the query has no rows now, and cannot get any before the open transaction ends. */
    boolean mayHaveRows(Session session, String query) throws SQLException;

    /**
     * Returns the memory that changes take until they are written out, or 0 if that is not known. Only the difference
     * between two answers has a meaning.
     */
    long uncommittedBytes(Session session) throws SQLException;
}
