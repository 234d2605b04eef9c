package io.nificdc.api.topic;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.ColumnType;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A table that topics are appended to. Thread-safe. Passing trouble is an {@link UnavailableException}. */
public interface TopicTable {
    String METADATA = "RECORD_METADATA";
    String CONTENT = "RECORD_CONTENT";

    /** The offset of a partition that has no rows yet. */
    long NONE = -1;

    /**
     * A column as the table has it.
     *
     * @param type null for one that cannot be written
     * @param declared in the destination's words
     * @param maxLength in characters, bytes of a binary value, or digits of a second
     * @param required whether it is NOT NULL and has no default
     */
    record Field(String name, @Nullable ColumnType type, String declared, long maxLength, boolean required) {}

    /** The rows of whole records. A destination stores each part, with its last offset, entirely or not at all. */
    record Part(Batch rows, long count, long lastOffset) {}

    /** One partition's way into the table. Not thread-safe, and of no use after an exception. */
    interface PartitionAppender extends AutoCloseable {
        List<Field> fields();

        /** The column that the table would be given for a new field. */
        Field newField(String name, ColumnType type);

        /** Gives one result for all names that the table takes to be the same. */
        String fold(String name);

        /** For the rows. Offsets repeat after the log was cut back, so each accepted cut gives another. */
        String topicId();

        GapStore gaps();

        /** That of the last record in the table when the lane was opened, or {@link #NONE}. After a cut, the one before it. */
        long storedOffset();

        /** That record's timestamp, if it is known. Finding it may scan the table. */
        OptionalLong storedMillis();

        /** How long the destination holds rows back on purpose. */
        Duration delay();

        /** Whether each flush runs SQL, so that one more statement wakes no warehouse. */
        boolean runsStatements();

        /** Whether the table has rows from an earlier topic of the same name. */
        boolean hasEarlierTopic();

        /** Whether it has rows from any partition of this topic. */
        boolean hasTopic();

        /** Whether it had any when this node first looked, which was then not the topic's first start. */
        boolean hadTopic();

        /**
         * Adds any new columns, and returns once the rows are durable. It fails if another lane has stored rows meanwhile,
         * and throws {@link BadRecordException} if the destination refuses some row.
         */
        void append(List<Part> parts);

        @Override
        void close();
    }

    /** The statement that would create it, or else a comment. Changes nothing, and refuses masks as {@link #open} does. */
    String preview(String topic, Masks masks);

    /** Remembers the masks, or throws {@link MaskException} if they lack one that is remembered. Creates the table if need be. Rows that the destination takes and then does not store become the lane's gaps. */
    PartitionAppender open(Partition partition, String topicId, Masks masks);

    /** Another consumer may load the partition from now on. */
    void release(Partition partition);
}
