package io.nificdc.engine.state;

import io.nificdc.api.model.Position;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the operator is told about a table. The notes also affect the order of work and the end of a run of Verify
 * Tables.
 *
 * @param reason why the table failed, waits or gets a new snapshot. Once it replicates, why it got its last one
 * @param obstacle what keeps the table's snapshot from proceeding
 * @param partialReason why the copy may differ from the source until a snapshot is published
 * @param rows the live rows of the copy at its last merge, or null if there has been none
 * @param asOf the position that the copy shows while the table is not replicating
 * @param nulled how many oversized or unrepresentable values became NULL, by column
 * @param replaced how many values have a substitute other than NULL, by column
 */
public record TableNotes(
        @Nullable String reason,
        @Nullable String obstacle,
        @Nullable String partialReason,
        @Nullable Long rows,
        @Nullable AsOf asOf,
        List<String> warnings,
        Map<String, Long> nulled,
        Map<String, Long> replaced) {
    /** The parts of a position that are shown to the operator. */
    public record AsOf(String label, long sourceMillis) {
        public Optional<Instant> sourceTime() {
            return sourceMillis == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(sourceMillis));
        }

        @Override
        public String toString() {
            return label + sourceTime().map(time -> " (" + time + ")").orElse("");
        }
    }

    static final TableNotes NONE = new TableNotes(null, null, null, null, null, List.of(), Map.of(), Map.of());
    private static final int MAX_REASON_LENGTH = 900;
    private static final int MAX_COUNTED_COLUMNS = 32;
    private static final String OTHER_COLUMNS = "(other columns)";

    /** Returns the obstacle, which is more urgent, or else the reason. */
    public @Nullable String problem() {
        return obstacle != null ? obstacle : reason;
    }

    TableNotes withReason(@Nullable String text) {
        return new TableNotes(shortened(text), null, partialReason, rows, asOf, warnings, nulled, replaced);
    }

    public TableNotes withObstacle(@Nullable String text) {
        return new TableNotes(reason, shortened(text), partialReason, rows, asOf, warnings, nulled, replaced);
    }

    private static @Nullable String shortened(@Nullable String text) {
        return text == null ? null : text.substring(0, Math.min(text.length(), MAX_REASON_LENGTH));
    }

    public TableNotes withPartialReason(@Nullable String text) {
        return new TableNotes(reason, obstacle, shortened(text), rows, asOf, warnings, nulled, replaced);
    }

    TableNotes withAsOf(@Nullable Position position) {
        return new TableNotes(
                reason,
                obstacle,
                partialReason,
                rows,
                position == null ? null : new AsOf(position.label(), position.sourceMillis()),
                warnings,
                nulled,
                replaced);
    }

    public TableNotes withRows(long count) {
        return new TableNotes(reason, obstacle, partialReason, count, asOf, warnings, nulled, replaced);
    }

    public TableNotes withWarnings(List<String> present) {
        return new TableNotes(reason, obstacle, partialReason, rows, asOf, List.copyOf(present), nulled, replaced);
    }

    TableNotes forNewSnapshot() {
        return new TableNotes(reason, null, partialReason, rows, asOf, warnings, Map.of(), Map.of());
    }

    TableNotes replicating() {
        return new TableNotes(reason, null, partialReason, rows, null, warnings, nulled, replaced);
    }

    public TableNotes plusNulled(Map<String, Long> more) {
        return new TableNotes(reason, obstacle, partialReason, rows, asOf, warnings, sum(nulled, more), replaced);
    }

    public TableNotes plusReplaced(Map<String, Long> more) {
        return new TableNotes(reason, obstacle, partialReason, rows, asOf, warnings, nulled, sum(replaced, more));
    }

    private static Map<String, Long> sum(Map<String, Long> counts, Map<String, Long> more) {
        Map<String, Long> sum = new TreeMap<>(counts);
        more.forEach((column, count) -> sum.merge(
                sum.size() < MAX_COUNTED_COLUMNS || sum.containsKey(column) ? column : OTHER_COLUMNS,
                count,
                Long::sum));
        return Collections.unmodifiableMap(sum);
    }
}
