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

/** Appends one partition's rows to a table, together with their offsets. Opening one fences any before it. Not thread-safe. */
public interface Appender extends AutoCloseable {
    /**
     * What to append to.
     *
     * @param gaps is told of rows that the warehouse took and then did not store
     */
    record Request(TableId table, TableFormat format, Partition partition, String topicId, GapStore gaps) {
        /** Stands for the partition in the names of objects. A topic that is created again has another. */
        public String key() {
            return plainName(partition.topic(), topicId) + "_" + partition.number();
        }

        /** See {@link OffsetGap#of}. */
        public void rememberGap(String kind, String reason) {
            gaps.remember(OffsetGap.of(partition, topicId, kind, reason));
        }
    }

    /** A name that needs no quotes, and differs wherever {@code text} or {@code salt} does. */
    static String plainName(String text, String salt) {
        return (StringUtils.left(text, 60).replaceAll("\\W", "_") + "_"
                        + Long.toHexString(Fingerprints.of(text + "/" + salt)))
                .toUpperCase(Locale.ROOT);
    }

    /** That of the last record that went this way, or {@link TopicTable#NONE}. */
    long storedOffset();

    /** False if rows may have reached the table by another method since. */
    boolean isOnlyWay();

    /** See {@link TopicTable.PartitionAppender#runsStatements}. */
    default boolean runsStatements() {
        return false;
    }

    /** How long it holds rows back on purpose. */
    default Duration lag() {
        return Duration.ZERO;
    }

    /** Returns once they are durable. An {@link SQLDataException} means that some row is refused. */
    void append(List<TopicTable.Part> parts) throws SQLException, IOException;

    @Override
    default void close() {}
}
