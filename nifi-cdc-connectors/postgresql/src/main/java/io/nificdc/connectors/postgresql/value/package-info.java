/**
 * Maps and decodes PostgreSQL's types. {@code TypeMapping} chooses a column type and a {@code TextFormat} for each
 * type. The log and COPY print values alike, so {@code TextFormat} decodes them for both.
 */
package io.nificdc.connectors.postgresql.value;
