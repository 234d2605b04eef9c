/**
 * Appends Kafka topics to tables of any warehouse, and stores their gaps, masks and status there. Start with
 * {@code SqlTopicTable}.
 */
package io.nificdc.connectors.sql.topic;
