/**
 * An imitation of a Snowflake account on loopback, for the demo, the benchmark and the tests. Start at
 * {@link io.nificdc.standin.StandIn}, which routes each request to the service for its protocol: JDBC, classic
 * Snowpipe Streaming, its REST API, or Snowpipe. The tables are stored in an in-memory DuckDB.
 */
package io.nificdc.standin;
