package io.nificdc.engine.topic;

import io.nificdc.api.topic.Broker;
import io.nificdc.api.topic.ConsumedRecord;
import java.util.OptionalLong;
import java.util.regex.Pattern;

/**
 * The last record of a partition that its table has. Its timestamp tells it from another record that has taken its offset
 * in a log that was cut back.
 *
 * @param topicId as the rows have it
 * @param offset {@link TopicTable#NONE} if there is none
 */
record LastStoredRecord(String topicId, long offset, OptionalLong millis) {
    /** A group's offset with a note of what the table held when it was committed. */
    Broker.Bookmark bookmark(long next) {
        return new Broker.Bookmark(next, note() + (millis.isEmpty() ? "" : " " + millis.getAsLong()));
    }

    private String note() {
        return "nifi-cdc " + topicId + " " + offset;
    }

    /** Whether the bookmark was made on top of this record, so that nothing between the two needs a row. */
    boolean isUnder(Broker.Bookmark bookmark) {
        return bookmark.offset() > offset && bookmark.note().matches(Pattern.quote(note()) + "( \\d{1,18})?");
    }

    /** For a bookmark that it {@link #isUnder}. */
    OptionalLong millisIn(Broker.Bookmark bookmark) {
        String rest = bookmark.note().substring(note().length()).strip();
        return rest.isEmpty() ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(rest));
    }

    boolean isReplacedBy(ConsumedRecord message) {
        return message.offset() == offset && millis.isPresent() && message.millis() != millis.getAsLong();
    }
}
