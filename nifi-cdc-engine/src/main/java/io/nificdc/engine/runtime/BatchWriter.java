package io.nificdc.engine.runtime;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.destination.PendingWrite;
import io.nificdc.api.destination.Staging;
import io.nificdc.api.destination.StagingTable;
import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.error.TableException;
import io.nificdc.api.health.Counter;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.RowReader;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.support.MemoryBudget;
import io.nificdc.engine.batch.BatchDecoder;
import io.nificdc.engine.state.ConnectorState;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.function.Supplier;

/** Stores batches in their journals or load tables. Thread-safe. */
public final class BatchWriter {
    public enum Outcome {
        STORED,
        /** Nobody waits for the batch any more; its rows are read again where they are needed. */
        OBSOLETE,
        /** The batch has failed its table. */
        FAILED
    }

    /** Opened only if the batch is wanted: a crash may have cost an obsolete one its content. */
    @FunctionalInterface
    public interface Content {
        InputStream open() throws IOException;
    }

    /** A batch on its way into the destination. It must be finished, once. */
    @FunctionalInterface
    public interface Write {
        Outcome finish();
    }

    private final ConnectorContext context;
    private final Staging staging;
    private final StagingTable.Role role;

    public BatchWriter(ConnectorContext context, Staging staging, StagingTable.Role role) {
        this.context = context;
        this.staging = staging;
        this.role = role;
    }

    /** Sends a batch without waiting for its commit. After an exception, here or in its finish, it can be sent again. */
    public Write begin(String batchId, Content content) {
        InFlightBatches.Ticket ticket = context.inFlightBatches().take(batchId).orElse(null);
        if (ticket == null) {
            return () -> Outcome.OBSOLETE;
        }
        Write sent = releasingOnFailure(ticket, () -> send(ticket, content));
        return () -> {
            Outcome outcome = releasingOnFailure(ticket, sent::finish);
            context.inFlightBatches().forget(ticket);
            ticket.batchGroup().acknowledge();
            return outcome;
        };
    }

    /** To be called whenever the writer finds nothing queued. This is how lost batches are noticed. */
    public void queueIsEmpty() {
        context.inFlightBatches().queueIsEmpty(role);
    }

    private <T> T releasingOnFailure(InFlightBatches.Ticket ticket, Supplier<T> work) {
        T result = null;
        try {
            result = work.get();
            return result;
        } finally {
            if (result == null) {
                context.inFlightBatches().release(ticket);
                context.counts().add(Counter.RETRIES, ticket.table().source(), 1);
            }
        }
    }

    private Write send(InFlightBatches.Ticket ticket, Content content) {
        ConnectorState state = context.state().read();
        Generation generation = ticket.table().generation();
        if (!state.isCapturing(generation) || !ticket.batchGroup().isWanted(state)) {
            return () -> Outcome.OBSOLETE;
        }
        PendingWrite receipt = append(ticket, content);
        return () -> {
            try {
                receipt.awaitDurable();
                return Outcome.STORED;
            } catch (TableException trouble) {
                // A load table is altered or dropped when it is published, under the feet of a second copy of a chunk.
                if (!ticket.batchGroup().isWanted(context.state().read())) {
                    return Outcome.OBSOLETE;
                }
                context.state()
                        .update(current -> ticket.batchGroup().isWanted(current)
                                ? stop(current, ticket.table(), trouble)
                                : current);
                return trouble.needsSnapshot() ? Outcome.OBSOLETE : Outcome.FAILED;
            }
        };
    }

    private ConnectorState stop(ConnectorState state, StagingTable table, TableException trouble) {
        return table.role() == StagingTable.Role.COMPARISON
                ? state.at(table.generation())
                        .map(seen ->
                                state.stopScan(seen, trouble, context.clock().instant()))
                        .orElse(state)
                : state.stop(table.generation(), trouble);
    }

    /** Trouble with the table is left in the receipt. */
    private PendingWrite append(InFlightBatches.Ticket ticket, Content content) {
        try (MemoryBudget.Lease unused = context.memory().reserve(ticket.bytes(), context.reporter())) {
            return staging.append(ticket.table(), new Arrived(ticket, content));
        } catch (TableException trouble) {
            return refused(trouble);
        } catch (UncheckedIOException e) {
            ErrorLog.log(BatchWriter.class, "A batch cannot be read", e);
            return refused(TableException.fail(
                    ticket.table().source(),
                    "a batch was changed on its way to the destination: "
                            + requireNonNull(e.getCause()).getMessage()
                            + ". A processor in between must keep the Avro schema and every row"));
        }
    }

    private static PendingWrite refused(TableException trouble) {
        return () -> {
            throw trouble;
        };
    }

    private record Arrived(InFlightBatches.Ticket ticket, Content content) implements Batch {
        @Override
        public String id() {
            return ticket.batchId();
        }

        @Override
        public TableSchema schema() {
            return ticket.table().schema();
        }

        @Override
        public RowReader open() throws IOException {
            InputStream in = content.open();
            try {
                return new BatchDecoder(in, schema(), ticket.rows());
            } catch (IOException | RuntimeException e) {
                in.close();
                throw e;
            }
        }
    }
}
