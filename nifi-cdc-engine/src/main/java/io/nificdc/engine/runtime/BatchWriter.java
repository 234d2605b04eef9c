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

/** The stage that stores batches in their journals or load tables. This class is thread-safe. */
public final class BatchWriter {
    public enum Outcome {
        STORED,
        /** The batch is no longer needed. If its rows are, they are read from the source again. */
        OBSOLETE,
        /** The batch could not be stored, and its table has been stopped or its comparison has failed. */
        FAILED
    }

    /**
     * A batch's bytes. They are opened only if the batch is still needed, because a crash may have destroyed the
     * content of an obsolete batch.
     */
    @FunctionalInterface
    public interface Content {
        InputStream open() throws IOException;
    }

    /** A write that has begun. The caller must finish it exactly once. */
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

    /**
     * Sends a batch without waiting for its commit. After an exception, here or in {@link Write#finish}, the batch can
     * be sent again.
     */
    public Write begin(String batchId, Content content) {
        InFlightBatches.Ticket ticket =
                context.inFlightBatches().markBeingWritten(batchId).orElse(null);
        if (ticket == null) {
            return () -> Outcome.OBSOLETE;
        }
        Write sent = requeueingOnFailure(ticket, () -> send(ticket, content));
        return () -> {
            Outcome outcome = requeueingOnFailure(ticket, sent::finish);
            context.inFlightBatches().markDone(ticket);
            ticket.batchGroup().acknowledge();
            return outcome;
        };
    }

    /** Call this whenever the writer's queue is empty. That is how lost batches are detected. */
    public void queueIsEmpty() {
        context.inFlightBatches().queueIsEmpty(role);
    }

    private <T> T requeueingOnFailure(InFlightBatches.Ticket ticket, Supplier<T> work) {
        T result = null;
        try {
            result = work.get();
            return result;
        } finally {
            if (result == null) {
                context.inFlightBatches().markQueued(ticket);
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
        PendingWrite pendingWrite = append(ticket, content);
        return () -> {
            try {
                pendingWrite.awaitDurable();
                return Outcome.STORED;
            } catch (TableException failure) {
                // Publishing a snapshot alters or drops its load table, which can fail the write of a chunk that was
                // fetched twice. That failure is harmless.
                if (!ticket.batchGroup().isWanted(context.state().read())) {
                    return Outcome.OBSOLETE;
                }
                context.state()
                        .update(current -> ticket.batchGroup().isWanted(current)
                                ? stop(current, ticket.table(), failure)
                                : current);
                return failure.needsSnapshot() ? Outcome.OBSOLETE : Outcome.FAILED;
            }
        };
    }

    private ConnectorState stop(ConnectorState state, StagingTable table, TableException failure) {
        return table.role() == StagingTable.Role.COMPARISON
                ? state.at(table.generation())
                        .map(seen ->
                                state.stopScan(seen, failure, context.clock().instant()))
                        .orElse(state)
                : state.stop(table.generation(), failure);
    }

    /** Begins the write. A failure that concerns only this table is thrown later, when the write is awaited. */
    private PendingWrite append(InFlightBatches.Ticket ticket, Content content) {
        try (MemoryBudget.Lease unused = context.memory().reserve(ticket.bytes(), context.reporter())) {
            return staging.append(ticket.table(), new ReceivedBatch(ticket, content));
        } catch (TableException failure) {
            return refused(failure);
        } catch (UncheckedIOException e) {
            ErrorLog.log(BatchWriter.class, "A batch cannot be read", e);
            return refused(TableException.fail(
                    ticket.table().source(),
                    "a batch was changed on its way to the destination: "
                            + requireNonNull(e.getCause()).getMessage()
                            + ". A processor in between must keep the Avro schema and every row"));
        }
    }

    private static PendingWrite refused(TableException failure) {
        return () -> {
            throw failure;
        };
    }

    private record ReceivedBatch(InFlightBatches.Ticket ticket, Content content) implements Batch {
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
