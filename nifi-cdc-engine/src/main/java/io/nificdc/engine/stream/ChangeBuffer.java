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

/** What the reader has made of the log since it last sent anything. */
final class ChangeBuffer {
    /** @param news changes of the state, which are made together with the checkpoint's move */
    record Content(List<BatchEncoder> batches, List<UnaryOperator<ConnectorState>> news, Map<String, Long> counts) {}

    final CounterBuffer counts = new CounterBuffer();
    private final List<BatchEncoder> batches = new ArrayList<>();
    private final List<UnaryOperator<ConnectorState>> news = new ArrayList<>();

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
