/**
 * The benchmarks behind {@code ./cdc bench}, which time the connector in a real NiFi and then check that the copy
 * equals its source. Start at {@link io.nificdc.lab.bench.Benchmark}. {@code TimedFlow} measures the connector, and
 * {@code DebeziumBaseline} measures Debezium on the same rows.
 */
package io.nificdc.lab.bench;
