package io.nificdc.core.state;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.nificdc.core.model.Position;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What people are told about a table. Only the order of work, and the end of a run of Verify Tables, depend on it.
 *
 * @param reason why the table failed, waits or is being read again. Once it replicates, why it last was
 * @param obstacle what keeps its snapshot from going on
 * @param caveat why the copy may differ from the source until a snapshot is published
 * @param rows the live rows of the destination table at its last merge, if there has been one
 * @param asOf the position that the destination table shows while it is not replicating
 * @param nulled how many oversized or unrepresentable values became NULL, by column
 * @param replaced how many values have a substitute other than NULL, by column
 */
public record Notes(
        @Nullable String reason,
        @Nullable String obstacle,
        @Nullable String caveat,
        @Nullable Long rows,
        @Nullable AsOf asOf,
        List<String> warnings,
        Map<String, Long> nulled,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Long> replaced) {
    /** A position, as far as people need it. */
    public record AsOf(String label, long sourceMillis) {
        public Optional<Instant> sourceTime() {
            return sourceMillis == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(sourceMillis));
        }

        @Override
        public String toString() {
            return label + sourceTime().map(time -> " (" + time + ")").orElse("");
        }
    }

    static final Notes NONE = new Notes(null, null, null, null, null, List.of(), Map.of(), Map.of());
    private static final int MAX_REASON_LENGTH = 900;
    private static final int MAX_COUNTED_COLUMNS = 32;
    private static final String OTHER_COLUMNS = "(other columns)";

    public Notes {
        replaced = requireNonNullElse(replaced, Map.of());
    }

    /** The more pressing of the obstacle and the reason. */
    public @Nullable String trouble() {
        return obstacle != null ? obstacle : reason;
    }

    Notes withReason(@Nullable String text) {
        return new Notes(shortened(text), null, caveat, rows, asOf, warnings, nulled, replaced);
    }

    public Notes withObstacle(@Nullable String text) {
        return new Notes(reason, shortened(text), caveat, rows, asOf, warnings, nulled, replaced);
    }

    private static @Nullable String shortened(@Nullable String text) {
        return text == null ? null : text.substring(0, Math.min(text.length(), MAX_REASON_LENGTH));
    }

    public Notes withCaveat(@Nullable String text) {
        return new Notes(reason, obstacle, shortened(text), rows, asOf, warnings, nulled, replaced);
    }

    Notes withAsOf(@Nullable Position position) {
        return new Notes(
                reason,
                obstacle,
                caveat,
                rows,
                position == null ? null : new AsOf(position.label(), position.sourceMillis()),
                warnings,
                nulled,
                replaced);
    }

    public Notes withRows(long count) {
        return new Notes(reason, obstacle, caveat, count, asOf, warnings, nulled, replaced);
    }

    public Notes withWarnings(List<String> present) {
        return new Notes(reason, obstacle, caveat, rows, asOf, List.copyOf(present), nulled, replaced);
    }

    Notes forNewSnapshot() {
        return new Notes(reason, null, caveat, rows, asOf, warnings, Map.of(), Map.of());
    }

    Notes replicating() {
        return new Notes(reason, null, caveat, rows, null, warnings, nulled, replaced);
    }

    public Notes plusNulled(Map<String, Long> more) {
        return new Notes(reason, obstacle, caveat, rows, asOf, warnings, sum(nulled, more), replaced);
    }

    public Notes plusReplaced(Map<String, Long> more) {
        return new Notes(reason, obstacle, caveat, rows, asOf, warnings, nulled, sum(replaced, more));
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
