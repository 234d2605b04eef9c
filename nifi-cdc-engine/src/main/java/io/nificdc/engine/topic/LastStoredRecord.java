package io.nificdc.engine.topic;

import io.nificdc.api.topic.Broker;
import io.nificdc.api.topic.ConsumedRecord;
import java.util.OptionalLong;
import java.util.regex.Pattern;

/**
 * The last record of a partition that its table has. The timestamp distinguishes it from another record that took the
 * same offset after the broker's log was truncated.
 *
 * @param topicId the topic id in the rows
 * @param offset {@link TopicTable#NONE} if the table has no record of the partition
 */
record LastStoredRecord(String topicId, long offset, OptionalLong millis) {
    /** Returns an offset to commit, whose metadata names this record as the last one in the table. */
    Broker.GroupOffset groupOffset(long next) {
        return new Broker.GroupOffset(next, metadataPrefix() + (millis.isEmpty() ? "" : " " + millis.getAsLong()));
    }

    private String metadataPrefix() {
        return "nifi-cdc " + topicId + " " + offset;
    }

    /**
     * Returns whether the offset was committed while this was the last stored record. If so, no record between the two
     * needs a row.
     */
    boolean isBaseOf(Broker.GroupOffset groupOffset) {
        return groupOffset.offset() > offset
                && groupOffset.metadata().matches(Pattern.quote(metadataPrefix()) + "( \\d{1,18})?");
    }

    /** Returns this record's timestamp from a committed offset for which {@link #isBaseOf} is true. */
    OptionalLong timestampIn(Broker.GroupOffset groupOffset) {
        String rest =
                groupOffset.metadata().substring(metadataPrefix().length()).strip();
        return rest.isEmpty() ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(rest));
    }

    boolean isReplacedBy(ConsumedRecord record) {
        return record.offset() == offset && millis.isPresent() && record.timestamp() != millis.getAsLong();
    }
}
