/**
 * The replication protocol, independent of NiFi and of any database. Start with
 * {@link io.nificdc.engine.ReplicationEngine}, which creates the stages.
 *
 * <p>The stages are in `stream` (reading the log), `snapshot` (scanning tables), `merge`, `verify` (comparing copies
 * with their sources) and `monitor`. They share `state`, `runtime`, `batch`, and the user's `rules`, which `privacy`
 * enforces. Kafka topics take their own path, in `topic`.
 */
package io.nificdc.engine;
