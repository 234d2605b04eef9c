package io.nificdc.api.destination;

import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.TableId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Brings tables up to one position. It holds only if the catalog's installation and merge count still do. */
public record Merge(String installation, long mergesBefore, Position upTo, List<Step> steps, CascadePlan cascades) {
    public Merge(String installation, long mergesBefore, Position upTo, List<Step> steps) {
        this(installation, mergesBefore, upTo, steps, CascadePlan.NONE);
    }
    /** What comes before a journal's changes. */
    public sealed interface Opening {
        /** Nothing: the generation has been merged before. */
        record None() implements Opening {}

        /**
         * The load table is published.
         *
         * @param rows how many different rows it must hold at least
         * @param scan for a table without a key, the one whose rows count
         */
        record Snapshot(long rows, long scan) implements Opening {}

        /** The table, which holds all of the generation before, is altered as this one's definition says. */
        record Alteration() implements Opening {}

        /** The table has been dropped at the source while it had no journal. Its rows become deletes, and nothing follows. */
        record Dropped() implements Opening {}
    }

    /** What a journal keeps for comparisons although it is merged: the readings from one on, and the changes above an offset. */
    public record Kept(int oldestScan, long changesAfter) {
        public static final Kept NOTHING = new Kept(1, Long.MAX_VALUE);
    }

    /** How many rows a journal has been sent, at least, above an offset and up to the table's last change. */
    public record Sent(long after, long rows) {
        public static final Sent NOTHING = new Sent(Long.MAX_VALUE, 0);
    }

    /**
     * Applies a journal's changes above {@code after}.
     *
     * @param lastChange the offset of the newest change that the table's journals have been sent
     */
    public record Step(
            Generation generation,
            Opening opening,
            long after,
            long lastChange,
            Sent sent,
            DeleteRule deletes,
            Kept kept,
            @Nullable ComparisonRequest comparison) {
        public Step(Generation generation, Opening opening, long after) {
            this(generation, opening, after, 0, Sent.NOTHING, DeleteRule.DEFAULT, Kept.NOTHING, null);
        }

        public static Step journal(Generation generation, long watermark) {
            return new Step(generation, new Opening.None(), watermark);
        }

        public static Step snapshot(Generation generation, long start, long loadedRows) {
            return new Step(generation, new Opening.Snapshot(loadedRows, 0), start);
        }

        public Step changedAt(long offset) {
            return new Step(generation, opening, after, offset, sent, deletes, kept, comparison);
        }

        public Step expecting(Sent rows) {
            return new Step(generation, opening, after, lastChange, rows, deletes, kept, comparison);
        }

        /** Whether the journal must still have all that it was sent. A merge whose outcome was unknown may have pruned some. */
        public boolean canCountRows() {
            return sent.rows() > 0 && (!(opening instanceof Opening.None) || after <= sent.after());
        }

        public Step deleting(DeleteRule rule) {
            return new Step(generation, opening, after, lastChange, sent, rule, kept, comparison);
        }

        public Step keeping(Kept rows, @Nullable ComparisonRequest due) {
            return new Step(generation, opening, after, lastChange, sent, deletes, rows, due);
        }

        public boolean publishes() {
            return opening instanceof Opening.Snapshot;
        }
    }

    /**
     * What a step did.
     *
     * @param changedKeys how many keys the journal changed
     * @param rows how many live rows the table has now
     * @param finding of its judgement, unless there was none or the reading was of no use
     */
    public record Result(
            TableId table,
            boolean published,
            long changedKeys,
            long rows,
            ComparisonRequest.@Nullable Finding finding) {
        public Result(TableId table, boolean published, long changedKeys, long rows) {
            this(table, published, changedKeys, rows, null);
        }
    }
}
