package io.nificdc.connectors.sql.warehouse;

import io.nificdc.api.model.Fingerprints;
import io.nificdc.api.model.TableId;
import io.nificdc.api.topic.GapStore;
import io.nificdc.api.topic.OffsetGap;
import io.nificdc.api.topic.Partition;
import io.nificdc.api.topic.TopicTable;
import io.nificdc.connectors.sql.dialect.TableFormat;
import java.io.IOException;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;

/**
 * Appends one partition's rows to a table, together with their offsets. Opening an appender fences any earlier one for
 * the same partition. Not thread-safe.
 */
public interface Appender extends AutoCloseable {
    /**
     * The table and the partition that an appender is opened for.
     *
     * @param gaps is told of rows that the warehouse accepted and then did not store
     */
    record Request(TableId table, TableFormat format, Partition partition, String topicId, GapStore gaps) {
        /**
         * Identifies the partition in the names of channels and pipes. A topic that is created again gets another key.
         */
        public String key() {
            return plainName(partition.topic(), topicId) + "_" + partition.number();
        }

        /** See {@link OffsetGap#of}. */
        public void rememberGap(String kind, String reason) {
            gaps.remember(OffsetGap.of(partition, topicId, kind, reason));
        }
    }

    /** Returns a name that needs no quotes, and differs wherever {@code text} or {@code salt} does. */
    static String plainName(String text, String salt) {
        return (StringUtils.left(text, 60).replaceAll("\\W", "_") + "_"
                        + Long.toHexString(Fingerprints.of(text + "/" + salt)))
                .toUpperCase(Locale.ROOT);
    }

    /** Returns the offset of the last record that this ingestion method has stored, or {@link TopicTable#NONE}. */
    long storedOffset();

    /** Returns false if rows may have reached the table by another ingestion method since the stored offset. */
    boolean isOnlyMethod();

    /** See {@link TopicTable.PartitionAppender#runsStatements}. */
    default boolean runsStatements() {
        return false;
    }

    /** Returns how long the appender holds rows back on purpose. */
    default Duration lag() {
        return Duration.ZERO;
    }

    /** Returns once the rows are durable. An {@link SQLDataException} means that some row is refused. */
    void append(List<TopicTable.Part> parts) throws SQLException, IOException;

    @Override
    default void close() {}
}
