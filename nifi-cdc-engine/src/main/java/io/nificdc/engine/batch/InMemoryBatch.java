package io.nificdc.engine.batch;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.model.RowReader;
import io.nificdc.api.model.TableSchema;

/** A batch that a destination reads straight from its encoder, without an Avro container in between. */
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
