/**
 * The interfaces between the topic loader, Kafka and the destinations. Kafka only appends, so topics need no snapshot,
 * journal or merge, and have interfaces of their own.
 *
 * <p>Start with {@link Broker} and {@link Subscription} for the source side, and with {@link TopicTable} for the
 * destination side. {@link OffsetGap} describes lost records, and {@link Masks} what the user keeps out of the
 * destination.
 */
package io.nificdc.api.topic;
