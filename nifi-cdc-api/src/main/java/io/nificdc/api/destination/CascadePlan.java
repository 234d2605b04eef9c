package io.nificdc.api.destination;

import io.nificdc.api.model.Cascade;
import io.nificdc.api.model.TableId;
import java.util.List;

/**
 * The cascades that a merge carries out in the copies, before it applies their journals.
 *
 * @param spans also those that are merged already, if they fall into a comparison
 */
public record CascadePlan(List<Cascade.Span> spans, Listener listener) {
    public static final CascadePlan NONE = new CascadePlan(List.of(), new Listener() {
        @Override
        public void suspectDrift(TableId table, String obstacle) {}

        @Override
        public void failed(TableId table) {}
    });

    /** Is told before the commit, so that no crash can lose what it hears. */
    public interface Listener {
        /** The table may be wrong after this merge. */
        void suspectDrift(TableId table, String obstacle);

        /** The merge is about to fail over the table's cascades. */
        void failed(TableId table);
    }

    public List<Cascade.Span> into(TableId child) {
        return spans.stream()
                .filter(span -> span.cascade().child().equals(child))
                .toList();
    }
}
