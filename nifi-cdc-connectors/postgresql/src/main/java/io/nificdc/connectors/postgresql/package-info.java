/**
 * The PostgreSQL source, which reads one database through a publication and a pgoutput replication slot. Start at
 * {@code PostgresSource}, which wires the catalog, the change log and the snapshot barrier. This package also checks
 * the server's settings and the login. Types are mapped and decoded in {@code value}.
 */
package io.nificdc.connectors.postgresql;
