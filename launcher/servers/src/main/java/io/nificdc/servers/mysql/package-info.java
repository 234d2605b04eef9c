/**
 * A real MySQL or MariaDB on loopback, with sample workloads and a comparison with the copy. Start at
 * {@link io.nificdc.servers.mysql.LocalMySql}.
 */
package io.nificdc.servers.mysql;
