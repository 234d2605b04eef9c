package io.nificdc.engine.stream;

import io.nificdc.api.model.ColumnSelection;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.TableId;
import io.nificdc.engine.batch.BatchEncoder;
import io.nificdc.engine.runtime.CounterBuffer;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Holds the batches, state changes and counts that the reader has collected since it last sent anything. */
final class ChangeBuffer {
    /**
     * What one buffer held.
     *
     * @param stateChanges are applied in the same write that moves the checkpoint past these batches
     */
    record Content(List<BatchEncoder> batches, List<UnaryOperator<ConnectorState>> news, Map<String, Long> counts) {}

    final CounterBuffer counts = new CounterBuffer();
    private final List<BatchEncoder> batches = new ArrayList<>();
    private final List<UnaryOperator<ConnectorState>> news = new ArrayList<>();

    void add(BatchEncoder batch) {
        batches.add(batch);
    }

    /** Changes a table's state when the checkpoint passes this buffer, unless the generation has ended by then. */
    void tell(Generation generation, UnaryOperator<TableState> change) {
        news.add(state -> state.change(generation, change));
    }

    /** Changes a table's state when the checkpoint passes this buffer, whichever generation the table has by then. */
    void tell(TableId table, UnaryOperator<TableState> change) {
        news.add(state -> state.change(table, change));
    }

    /** Stores a column selection when the checkpoint passes this buffer, even if the table is no longer selected. */
    void tellColumnSelection(TableId table, ColumnSelection choice) {
        news.add(state -> state.withColumnSelection(table, choice));
    }

    Content drain() {
        Content content = new Content(List.copyOf(batches), List.copyOf(news), counts.drain());
        batches.clear();
        news.clear();
        return content;
    }
}
