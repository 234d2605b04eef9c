package io.nificdc.core.protocol;

import static java.util.Objects.requireNonNull;

import io.nificdc.core.batch.BatchDecoder;
import io.nificdc.core.destination.Destination;
import io.nificdc.core.destination.StagingTable;
import io.nificdc.core.model.TableException;
import io.nificdc.core.state.State;
import io.nificdc.core.state.TableState;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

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

    private final Node node;
    private final Destination destination;
    private final StagingTable.Role role;

    public BatchWriter(Node node, Destination destination, StagingTable.Role role) {
        this.node = node;
        this.destination = destination;
        this.role = role;
    }

    /** After an exception, the same batch can be written again. */
    public Outcome write(String batchId, Content content) {
        Ledger.Ticket ticket = node.ledger().take(batchId).orElse(null);
        if (ticket == null) {
            return Outcome.OBSOLETE;
        }
        Outcome outcome = null;
        try {
            outcome = store(ticket, content);
        } finally {
            if (outcome == null) {
                node.ledger().release(ticket);
            }
        }
        node.ledger().forget(ticket);
        ticket.delivery().settleOne();
        return outcome;
    }

    /** To be called whenever the writer finds nothing queued. This is how lost batches are noticed. */
    public void queueIsEmpty() {
        node.ledger().queueIsEmpty(role);
    }

    private Outcome store(Ledger.Ticket ticket, Content content) {
        State state = node.state().read();
        TableState table = state.at(ticket.table().generation())
                .filter(TableState::capturing)
                .orElse(null);
        if (table == null || !ticket.delivery().isWanted(state)) {
            return Outcome.OBSOLETE;
        }
        try {
            append(ticket, content);
            return Outcome.STORED;
        } catch (TableException trouble) {
            // A load table is dropped once it is published, under the feet of a second copy of a chunk.
            node.state()
                    .update(current -> ticket.delivery().isWanted(current) ? current.stop(table, trouble) : current);
            return trouble.mendedBySnapshot() ? Outcome.OBSOLETE : Outcome.FAILED;
        }
    }

    private void append(Ledger.Ticket ticket, Content content) {
        StagingTable table = ticket.table();
        try (InputStream in = content.open()) {
            destination.append(table, ticket.batchId(), new BatchDecoder(in, table.schema(), ticket.rows()));
        } catch (IOException e) {
            throw damaged(table, e);
        } catch (UncheckedIOException e) {
            throw damaged(table, requireNonNull(e.getCause()));
        }
    }

    private static TableException damaged(StagingTable table, IOException cause) {
        return TableException.fail(
                table.source(),
                "a batch was changed on its way to the destination: " + cause.getMessage()
                        + ". A processor in between must keep the Avro schema and every row");
    }
}
