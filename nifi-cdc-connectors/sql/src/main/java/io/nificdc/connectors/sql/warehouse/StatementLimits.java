package io.nificdc.connectors.sql.warehouse;

import java.time.Duration;

/**
 * How a warehouse whose statements each take long can do the work of many tables sooner.
 *
 * @param concurrent how many statements one session may run at once outside a transaction
 * @param tablesPerQuery how many tables' queries may be joined into one
 * @param pruneInterval how long a small journal may keep the changes that have been merged
 */
public record StatementLimits(int concurrent, int tablesPerQuery, Duration pruneInterval) {
    public static final StatementLimits ONE_AT_A_TIME = new StatementLimits(1, 1, Duration.ZERO);
}
