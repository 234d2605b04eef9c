package io.nificdc.api.source;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.RowRange;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.model.ValueLimit;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** A table, ready to be read. Keys are text that only the source understands and compares. */
public interface SourceTable {
    String MAY_BE_OVERSIZED = "Oversized Value Strategy applies to a value above Oversized Value Limit";
    String MAY_BECOME_TEXT = "By default, such a value turns the column into text";

    SourceTableSchema sourceSchema();

    /** Names the log of the server that holds this table. */
    String serverId();

    /** Roughly what it takes on the server. */
    long bytes();

    /** By the server's statistics. 0 if it has none. */
    long estimatedRows();

    /** For each column that the copy cannot always hold as the source does: what happens, in words. */
    Map<String, String> losses();

    /** The paths of the fields in a sample of its documents. No value leaves the server. */
    default List<String> sampleFields() {
        return List.of();
    }

    /** Reads only these columns, by this key. Throws {@link TableException} if that cannot serve as one. */
    Rows rows(TableSchema copied, List<String> excludedFields);

    interface Rows {
        /** A range stays near 64 MB. */
        static int rowsPerChunk(long averageRowBytes, int most) {
            return Math.clamp(64 * ValueLimit.MEGABYTE / Math.max(1, averageRowBytes), 1, most);
        }

        /** The first {@code rows} or so rows of a range. All of it if it has no more, or if the table has no index. */
        KeyRange firstPart(KeyRange range, int rows);

        /** Only the rows in some ranges. A source that never limits a doubt is never asked for fewer than all. */
        default Rows within(List<RowRange> ranges) {
            return this;
        }

        /** Reads a range without locks, at most {@code fetchSize} rows at a time. */
        void copy(KeyRange range, int fetchSize, RowSink rows);

        /**
         * For a table without a key: reads all of it as it was at one offset of the log, and returns that offset. Empty,
         * with nothing read, if the table was too busy for the offset to be told.
         */
        OptionalLong scanAtOneOffset(int fetchSize, RowSink rows);
    }
}
