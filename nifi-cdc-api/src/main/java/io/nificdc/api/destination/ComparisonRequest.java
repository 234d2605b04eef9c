package io.nificdc.api.destination;

import io.nificdc.api.model.RowRange;
import io.nificdc.api.model.SuspectedDrift;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Asks a merge to compare a copy with a scan of its source table. The scanned rows are in the table's journal, under
 * an offset that no change can have (see {@link #offsetOf}).
 *
 * @param scan the number of the scan
 * @param start rows that changed after this offset are not compared, since the scan may have seen either version. For
 *     a table without a key, the scan shows the table at exactly this offset
 * @param rows the least number of distinct scanned rows that the journal must hold
 * @param firstOrdinal for a table without a key, the first ordinal of the query whose rows count. Rows of other
 *     queries may be in the journal too
 * @param repairs whether the merge makes the copy equal to the scan
 * @param ranges the rows that were scanned, or empty if all were. Within ranges, even a table without a key is
 *     repaired in place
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
    /** The number of ordinals that are reserved for the rows of one query of a table without a key. */
    public static final long ORDINALS_PER_QUERY = 1L << 40;

    private static final long BEFORE_SCANS = -(1L << 62);

    /**
     * The differences that a comparison has found.
     *
     * @param samples a few keys for each kind of difference
     */
    public record Finding(
            long compared, long missing, long changed, long extra, Map<String, List<List<String>>> samples) {
        public long differences() {
            return missing + changed + extra;
        }
    }

    /** Creates a request to compare all rows. */
    public ComparisonRequest(int scan, long start, long rows, long firstOrdinal, boolean repairs) {
        this(scan, start, rows, firstOrdinal, repairs, List.of(), null);
    }

    /** Returns the negative offset under which a scan's rows are stored in the journal. */
    public static long offsetOf(int scan) {
        return BEFORE_SCANS + scan;
    }
}
