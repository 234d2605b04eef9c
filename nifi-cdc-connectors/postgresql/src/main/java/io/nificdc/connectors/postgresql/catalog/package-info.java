/**
 * Reads the definitions of tables from PostgreSQL's system catalog. Start at {@code TableCatalog}, which assembles a
 * {@code CatalogTable} from relations, columns, indexes and the publication. {@code DeclaredTable} is the part of that
 * which is stored, so that later changes can be detected.
 */
package io.nificdc.connectors.postgresql.catalog;
