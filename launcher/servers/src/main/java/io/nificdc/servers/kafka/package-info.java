/**
 * A real Kafka broker on loopback, and a topic of sample orders. Start at {@link io.nificdc.servers.kafka.LocalKafka}.
 */
package io.nificdc.servers.kafka;
