package io.nificdc.api.destination;

import io.nificdc.api.model.Cascade;
import io.nificdc.api.model.TableId;
import java.util.List;

/**
 * The foreign key cascades that a merge carries out in the copies, before it applies their journals.
 *
 * @param spans the ranges of the log that triggered cascades, including ranges that are already merged if a comparison
 *     overlaps them
 */
public record CascadePlan(List<Cascade.Span> spans, Listener listener) {
    public static final CascadePlan NONE = new CascadePlan(List.of(), new Listener() {
        @Override
        public void suspectDrift(TableId table, String obstacle) {}

        @Override
        public void failed(TableId table) {}
    });

    /** Learns of cascades that cannot be carried out. It is called before the commit, so a crash loses nothing. */
    public interface Listener {
        /** Reports that the table may differ from its source after this merge, and why. */
        void suspectDrift(TableId table, String obstacle);

        /** Reports that the merge is about to fail because of the table's cascades. */
        void failed(TableId table);
    }

    /** Returns the spans whose cascades change the given child table. */
    public List<Cascade.Span> into(TableId child) {
        return spans.stream()
                .filter(span -> span.cascade().child().equals(child))
                .toList();
    }
}
