/**
 * The Kafka source: clients, record formats and transforms.
 *
 * <p>Start with {@link KafkaBroker}. {@link ClientSettingsBuilder} sets up the connection and the login, and
 * {@link RecordFormats} chooses the decoders. {@link Transforms} runs Kafka Connect's transforms, and
 * {@link TopicMasks} makes sure that what they once kept out of the destination stays out.
 */
package io.nificdc.connectors.kafka;
