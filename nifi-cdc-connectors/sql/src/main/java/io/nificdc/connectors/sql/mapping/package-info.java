/**
 * The names that things have in the destination. {@code NameMapping} applies the user's naming settings, and gives
 * each generation a {@code TableMapping} with its table, journal, load table and columns.
 */
package io.nificdc.connectors.sql.mapping;
