/**
 * Follows the binary log. Start at {@code BinlogStream}, which turns events into changes and DDL for the engine.
 *
 * <p>{@code BinlogConnection} and {@code EventReader} deliver the events. {@code TableMap} and {@code RowDecoder} read
 * the rows, and {@code BinlogColumnDecoder} decodes each MySQL type. {@code LogFinder} finds positions, also after a
 * failover, and {@code CascadeTracker} reports the foreign key cascades that the log omits.
 */
package io.nificdc.connectors.mysql.binlog;
