package io.nificdc.api.topic;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.ColumnType;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A table that topics are appended to. Implementations are thread-safe, and throw {@link UnavailableException} on
 * transient errors.
 */
public interface TopicTable {
    String METADATA = "RECORD_METADATA";
    String CONTENT = "RECORD_CONTENT";

    /** The offset of a partition that has no rows yet. */
    long NONE = -1;

    /**
     * A column as it exists in the table.
     *
     * @param type null for a column that cannot be written
     * @param declared the type as the destination spells it
     * @param maxLength in characters, in bytes for a binary value, or in fractional digits for a time
     * @param required whether the column is NOT NULL and has no default
     */
    record Field(String name, @Nullable ColumnType type, String declared, long maxLength, boolean required) {}

    /** The rows of some whole records. A destination stores each part and its last offset atomically. */
    record Part(Batch rows, long count, long lastOffset) {}

    /** Appends one partition's rows to the table. It is not thread-safe, and must not be used after an exception. */
    interface PartitionAppender extends AutoCloseable {
        List<Field> fields();

        /** Returns the column that would be added to the table for a new field. */
        Field newField(String name, ColumnType type);

        /** Normalizes a column name, so that all names that the table treats as the same become equal. */
        String fold(String name);

        /**
         * Returns the topic id to write into rows. Offsets repeat after the broker's log was truncated, so each
         * accepted truncation results in a new id.
         */
        String topicId();

        GapStore gaps();

        /**
         * Returns the offset of the last record that the table had when this appender was opened, or {@link #NONE}.
         * After a truncation, it is the offset just before the point of truncation.
         */
        long storedOffset();

        /**
         * Returns the timestamp of the record at {@link #storedOffset}, if it is known. Finding it may scan the table.
         */
        OptionalLong storedMillis();

        /** Returns how long the destination deliberately holds rows back. */
        Duration delay();

        /** Returns whether each flush runs SQL, in which case one more statement does not wake a warehouse. */
        boolean runsStatements();

        /** Returns whether the table has rows from an earlier topic of the same name. */
        boolean hasEarlierTopic();

        /** Returns whether the table has rows from any partition of this topic. */
        boolean hasTopic();

        /**
         * Returns whether the table already had rows of this topic when this node first checked, which means that the
         * topic is not being loaded for the first time.
         */
        boolean wasLoadedBefore();

        /**
         * Adds any new columns, appends the rows, and returns once they are durable. It fails if another appender has
         * stored rows of the partition in the meantime.
         *
         * @throws BadRecordException if the destination rejects a row
         */
        void append(List<Part> parts);

        @Override
        void close();
    }

    /**
     * Returns the statement that would create the table, or an SQL comment if it exists. It changes nothing, and
     * checks the masks as {@link #open} does.
     */
    String preview(String topic, Masks masks);

    /**
     * Stores the masks, creates the table if it is missing, and opens an appender. Rows that the destination accepts
     * but then fails to store become gaps of the appender.
     *
     * @throws MaskException if the masks do not cover those that were stored earlier
     */
    PartitionAppender open(Partition partition, String topicId, Masks masks);

    /** Notes that another consumer may load the partition from now on. */
    void release(Partition partition);
}
