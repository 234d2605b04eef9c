package io.nificdc.connectors.sql.warehouse;

import io.nificdc.api.error.TableException;
import java.sql.SQLException;
import java.util.List;

/** The protection that users have put on one destination table's columns, which DDL must never take away. */
public interface ColumnPolicies {
    ColumnPolicies NONE = new ColumnPolicies() {};

    /** Returns whether any of these columns has a protection of its own. */
    default boolean protectsAny(List<String> columns) throws SQLException {
        return false;
    }

    /** Returns whether the connector may see masks in place of the values of any of these columns. */
    default boolean mayMaskAny(List<String> columns) throws SQLException {
        return false;
    }

    /**
     * Gives an empty column the protection of the column that it replaces. If the user has to do that, this throws a
     * {@link TableException} that holds the table.
     *
     * @param certain whether the replacement surely follows the one predecessor, and not perhaps one of several
     */
    default void transfer(List<String> predecessors, String replacement, String finalName, boolean certain)
            throws SQLException {}

    /** Drops what has been cached, because columns have been added or renamed. */
    default void invalidate() {}
}
