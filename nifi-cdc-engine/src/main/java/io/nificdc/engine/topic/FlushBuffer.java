package io.nificdc.engine.topic;

import io.nificdc.api.destination.StagingTable;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.RowWriter;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.model.ValueLimit;
import io.nificdc.api.topic.ConsumedRecord;
import io.nificdc.api.topic.TopicTable;
import io.nificdc.engine.batch.BatchEncoder;
import io.nificdc.engine.batch.InMemoryBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The rows that one partition has collected for its next flush. */
final class FlushBuffer {
    /** A part of this size fits into one request of any streaming service. */
    private static final int PART_BYTES = 2 * 1024 * 1024;

    /** The encoder needs no limit of its own, because {@link RowSchema} has already checked the size of each value. */
    private static final ValueLimit NO_LIMIT = new ValueLimit(ValueLimit.MAX_ROW_BYTES, ValueLimit.Strategy.FAIL_TABLE);

    private final TableId table;
    private final List<TopicTable.Part> sealed = new ArrayList<>();
    private @Nullable BatchEncoder part;
    private long sealedBytes;
    private int records;
    private long lastOffset = TopicTable.NONE;
    private long lastMillis = -1;
    private long firstAddedAtMillis;

    FlushBuffer(TableId table) {
        this.table = table;
    }

    @SuppressWarnings("ReferenceEquality") // RowSchema creates a new schema only when its columns change.
    void add(ConsumedRecord record, TableSchema schema, List<@Nullable Object[]> rows, long nowMillis) {
        if (part == null || part.bytes() >= PART_BYTES || part.table().schema() != schema) {
            seal();
            part = new BatchEncoder(
                    new StagingTable(new Generation(table, 0, 0), StagingTable.Role.LOAD, schema), NO_LIMIT);
        }
        int columns = schema.columns().size();
        for (@Nullable Object[] values : rows) {
            RowWriter row = part.nextRow();
            for (int column = 0; column < columns; column++) {
                FieldValues.write(column < values.length ? values[column] : null, row);
            }
        }
        firstAddedAtMillis = records++ == 0 ? nowMillis : firstAddedAtMillis;
        lastOffset = record.offset();
        lastMillis = record.timestampType() == null ? -1 : record.timestamp();
    }

    private void seal() {
        if (part != null) {
            sealed.add(new TopicTable.Part(new InMemoryBatch(part), part.rows(), lastOffset));
            sealedBytes += part.bytes();
            part = null;
        }
    }

    List<TopicTable.Part> parts() {
        seal();
        return sealed;
    }

    int records() {
        return records;
    }

    long bytes() {
        return sealedBytes + (part == null ? 0 : part.bytes());
    }

    long lastOffset() {
        return lastOffset;
    }

    /** Returns the timestamp of the last record, if it has one. */
    OptionalLong lastMillis() {
        return lastMillis < 0 ? OptionalLong.empty() : OptionalLong.of(lastMillis);
    }

    boolean isDue(TopicSettings.Flush flush, long nowMillis) {
        return records >= flush.records()
                || bytes() >= flush.bytes()
                || nowMillis - firstAddedAtMillis >= flush.time().toMillis();
    }
}
