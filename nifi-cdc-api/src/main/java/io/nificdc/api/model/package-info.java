/**
 * The values that sources, destinations and the engine share.
 *
 * <p>For tables, start with {@link io.nificdc.api.model.TableSchema} and {@link io.nificdc.api.model.ColumnType}. Rows
 * pass value by value through a {@link io.nificdc.api.model.RowWriter} and a {@link io.nificdc.api.model.RowReader}.
 * For the log, start with {@link io.nificdc.api.model.Position}. A {@link io.nificdc.api.model.Generation} is one
 * period of a table's replication, and its {@link io.nificdc.api.model.ReplicationSpec} says what is copied in that
 * period.
 */
package io.nificdc.api.model;
