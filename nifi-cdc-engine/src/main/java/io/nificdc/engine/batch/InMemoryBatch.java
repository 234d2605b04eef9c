package io.nificdc.engine.batch;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.model.RowReader;
import io.nificdc.api.model.TableSchema;

/** Rows that go to a destination straight from their encoder. */
public record InMemoryBatch(BatchEncoder encoder) implements Batch {
    @Override
    public String id() {
        return encoder.table().source().toString();
    }

    @Override
    public TableSchema schema() {
        return encoder.table().schema();
    }

    @Override
    public RowReader open() {
        return encoder.reader();
    }
}
