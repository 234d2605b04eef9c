/**
 * What a SQL destination implements. Start with {@code Warehouse}, which hands out the rest: {@code TransactionRules},
 * {@code UpsertStrategy} and {@code SnapshotPublisher} for every warehouse, {@code PolicyGuard} and
 * {@code LargeValueStrategy} for those that need them, and {@code Appender} for topics.
 */
package io.nificdc.connectors.sql.warehouse;
