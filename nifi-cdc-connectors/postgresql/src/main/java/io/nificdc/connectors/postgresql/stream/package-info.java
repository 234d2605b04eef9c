/**
 * Follows the write-ahead log through a replication slot. Start at {@code WalStream}, which takes pgoutput messages
 * from {@code SlotConnection} and gives the rows to {@code RowDecoder}.
 *
 * <p>The log lacks two things. DDL is found by {@code CatalogMonitor}, which polls the catalog, and interpreted by
 * {@code SchemaDiff}. Generated columns and unchanged TOAST values are fetched, where needed, by {@code RowLookup}.
 */
package io.nificdc.connectors.postgresql.stream;
