/**
 * The destination protocol in SQL, shared by all SQL warehouses. Start with {@code SqlDestination}, which puts the
 * parts together.
 *
 * <p>A new destination implements the interfaces in {@code warehouse} and {@code dialect}. Rows arrive through
 * {@code staging}, and {@code merge} commits them. {@code control} keeps the connector's own records, and
 * {@code schema} changes the columns of destination tables. Kafka's tables are in {@code topic}.
 */
package io.nificdc.connectors.sql;
