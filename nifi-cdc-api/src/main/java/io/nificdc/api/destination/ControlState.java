package io.nificdc.api.destination;

import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The content of a destination's control tables.
 *
 * @param installation the id of the connector installation that the destination belongs to
 * @param merges how many merges have been committed. Each merge increments it by compare-and-set
 * @param watermark the offset of the last merge
 * @param position the position of the last merge, or null if there has been none
 * @param generations all recorded generations
 * @param matchingGenerations the generations that were prepared under the table names that the current settings give
 * @param watermarks the offset up to which each published generation has been merged
 * @param mismatch why tables cannot be written as the current settings ask and what to do about it, or null
 */
public record ControlState(
        String installation,
        long merges,
        long watermark,
        @Nullable Position position,
        NavigableSet<Generation> generations,
        Set<Generation> matchingGenerations,
        Map<Generation, Long> watermarks,
        @Nullable String mismatch) {

    /** Returns the newest generation of a table, among the recorded generations and the given one. */
    public Generation newest(Generation generation) {
        Generation last = generations.floor(new Generation(generation.table(), Long.MAX_VALUE, Integer.MAX_VALUE));
        return last != null && last.supersedes(generation) ? last : generation;
    }
}
