package io.nificdc.api.destination;

import io.nificdc.api.model.RowRange;
import io.nificdc.api.model.SuspectedDrift;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Compares a table with a reading of its source, which lies in its journal under an offset that no change has.
 *
 * @param scan its number
 * @param start rows that have changed after this offset are in flight, and so are not judged. Without a key, the reading shows exactly this offset
 * @param rows how many different rows it must hold at least
 * @param firstOrdinal without a key, where the rows of the one query that counts begin
 * @param ranges the rows that were read, or empty if all were. Within ranges, a table without a key is repaired in place too
 * @param truncated see {@link SuspectedDrift#truncated}
 */
public record ComparisonRequest(
        int scan,
        long start,
        long rows,
        long firstOrdinal,
        boolean repairs,
        List<RowRange> ranges,
        @Nullable List<RowRange> truncated) {
    /** Each query of a table without a key numbers its rows within so many ordinals. */
    public static final long ORDINALS_PER_QUERY = 1L << 40;

    private static final long BEFORE_SCANS = -(1L << 62);

    /**
     * What a judgement has found.
     *
     * @param samples a few keys of each kind of difference
     */
    public record Finding(
            long compared, long missing, long changed, long extra, Map<String, List<List<String>>> samples) {
        public long differences() {
            return missing + changed + extra;
        }
    }

    /** Of all rows. */
    public ComparisonRequest(int scan, long start, long rows, long firstOrdinal, boolean repairs) {
        this(scan, start, rows, firstOrdinal, repairs, List.of(), null);
    }

    public static long offsetOf(int scan) {
        return BEFORE_SCANS + scan;
    }
}
