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
    record Content(
            List<BatchEncoder> batches, List<UnaryOperator<ConnectorState>> stateChanges, Map<String, Long> counts) {}

    final CounterBuffer counts = new CounterBuffer();
    private final List<BatchEncoder> batches = new ArrayList<>();
    private final List<UnaryOperator<ConnectorState>> stateChanges = new ArrayList<>();

    void add(BatchEncoder batch) {
        batches.add(batch);
    }

    /** Changes a table's state when the checkpoint passes this buffer, unless the generation has ended by then. */
    void defer(Generation generation, UnaryOperator<TableState> change) {
        stateChanges.add(state -> state.change(generation, change));
    }

    /** Changes a table's state when the checkpoint passes this buffer, whichever generation the table has by then. */
    void defer(TableId table, UnaryOperator<TableState> change) {
        stateChanges.add(state -> state.change(table, change));
    }

    /** Stores a column selection when the checkpoint passes this buffer, even if the table is no longer selected. */
    void deferColumnSelection(TableId table, ColumnSelection selection) {
        stateChanges.add(state -> state.withColumnSelection(table, selection));
    }

    Content drain() {
        Content content = new Content(List.copyOf(batches), List.copyOf(stateChanges), counts.drain());
        batches.clear();
        stateChanges.clear();
        return content;
    }
}
