package io.nificdc.core.protocol.read;

import io.nificdc.core.batch.BatchEncoder;
import io.nificdc.core.model.ColumnChoice;
import io.nificdc.core.model.Counts;
import io.nificdc.core.model.Generation;
import io.nificdc.core.model.TableId;
import io.nificdc.core.state.State;
import io.nificdc.core.state.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** What the reader has made of the log since it last sent anything. */
final class Stretch {
    /** @param news changes of the state, which are made together with the checkpoint's move */
    record Content(List<BatchEncoder> batches, List<UnaryOperator<State>> news, Map<String, Long> counts) {}

    final Counts counts = new Counts();
    private final List<BatchEncoder> batches = new ArrayList<>();
    private final List<UnaryOperator<State>> news = new ArrayList<>();

    void add(BatchEncoder batch) {
        batches.add(batch);
    }

    void tell(Generation generation, UnaryOperator<TableState> change) {
        news.add(state -> state.change(generation, change));
    }

    /** For what holds in whichever generation the table has by then. */
    void tell(TableId table, UnaryOperator<TableState> change) {
        news.add(state -> state.change(table, change));
    }

    /** The table may be off the list. */
    void tellChoice(TableId table, ColumnChoice choice) {
        news.add(state -> state.withChoice(table, choice));
    }

    Content drain() {
        Content content = new Content(List.copyOf(batches), List.copyOf(news), counts.drain());
        batches.clear();
        news.clear();
        return content;
    }
}
