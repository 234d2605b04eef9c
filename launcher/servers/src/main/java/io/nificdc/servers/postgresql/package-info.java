/**
 * A real PostgreSQL on loopback, and a comparison of its tables with the copy. Start at
 * {@link io.nificdc.servers.postgresql.LocalPostgres}.
 */
package io.nificdc.servers.postgresql;
