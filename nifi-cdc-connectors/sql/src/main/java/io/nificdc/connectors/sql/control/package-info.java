/**
 * The control tables, in which the destination records its installation, the generations with their watermarks, the
 * owners of tables and the privacy rules. Start with {@code ControlTables}. {@code SqlControlStore} is what the engine
 * calls, and {@code SqlExecutor} opens the sessions for all parts of the destination.
 */
package io.nificdc.connectors.sql.control;
