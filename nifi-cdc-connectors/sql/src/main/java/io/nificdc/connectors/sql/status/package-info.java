/**
 * The STATUS view, in which users of the destination see the state of each table and topic. Start with
 * {@code StatusView}.
 */
package io.nificdc.connectors.sql.status;
