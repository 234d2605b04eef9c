/**
 * Loads Kafka topics into tables, each record exactly once. The destination stores each partition's offset together
 * with its rows, so this package needs no state store.
 *
 * <p>Start with {@link TopicLoader}, which polls on one thread and has a {@link PartitionLoader} for each assigned
 * partition. A {@link PartitionReader} turns that partition's records into rows, and a {@link PartitionWriter} appends
 * them on a worker thread. {@link TopicHealth} and {@link TopicStatusWriter} report the status.
 */
package io.nificdc.engine.topic;
