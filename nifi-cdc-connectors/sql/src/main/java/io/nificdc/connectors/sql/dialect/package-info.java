/**
 * The syntax and the types in which warehouses differ. {@code Dialect} covers names, expressions and the connector's
 * own tables, and {@code TableFormat} covers the tables that users query. Neither runs a statement.
 */
package io.nificdc.connectors.sql.dialect;
