package io.nificdc.api.destination;

import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a destination's control tables say.
 *
 * @param merges how many merges have been committed; each moves it by compare-and-set
 * @param watermark the offset of the last merge
 * @param position that of the last merge, if there has been one
 * @param generations all that are recorded
 * @param usable those that were prepared under the names that the settings give today
 * @param watermarks how far each published generation has been merged
 * @param mismatch why tables cannot be written as the settings now ask, and what to do
 */
public record ControlState(
        String installation,
        long merges,
        long watermark,
        @Nullable Position position,
        NavigableSet<Generation> generations,
        Set<Generation> usable,
        Map<Generation, Long> watermarks,
        @Nullable String mismatch) {

    /** The newest generation of a table, among the recorded ones and this one. */
    public Generation newest(Generation generation) {
        Generation last = generations.floor(new Generation(generation.table(), Long.MAX_VALUE, Integer.MAX_VALUE));
        return last != null && last.supersedes(generation) ? last : generation;
    }
}
