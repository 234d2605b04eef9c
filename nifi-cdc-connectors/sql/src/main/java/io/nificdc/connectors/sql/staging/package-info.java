/** Creates, fills and drops each generation's journal and load table. Start with {@code SqlStaging}. */
package io.nificdc.connectors.sql.staging;
