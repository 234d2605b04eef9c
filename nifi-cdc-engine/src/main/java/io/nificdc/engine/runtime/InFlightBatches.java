package io.nificdc.engine.runtime;

import io.nificdc.api.destination.StagingTable;
import io.nificdc.engine.batch.BatchEncoder;
import io.nificdc.engine.batch.BatchSink;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.UUID;

/**
 * Tracks the batches that have been sent on this node and are not stored yet, so that a lost batch is detected. It is
 * kept in memory only: after a restart, the rows of those batches are read again.
 */
public final class InFlightBatches {
    private static final long FIRST_PATIENCE_MILLIS = 2_000;
    private static final int REMEMBERED_LOSSES = 1_000;

    record Ticket(String batchId, BatchGroup batchGroup, StagingTable table, long rows, long bytes, long sentAt) {}

    private final InstantSource clock;
    private final Map<String, Ticket> travelling = new LinkedHashMap<>();
    private final Map<String, Ticket> held = new HashMap<>();
    /** One batch of each loss, with the timeout that it exceeded, in case the batch arrives after all. */
    private final SequencedMap<String, Long> givenUp = new LinkedHashMap<>();

    private long patienceMillis = FIRST_PATIENCE_MILLIS;

    InFlightBatches(InstantSource clock) {
        this.clock = clock;
    }

    public void send(BatchGroup batchGroup, BatchEncoder batch, BatchSink batchSink) {
        String batchId = UUID.randomUUID().toString();
        batchGroup.expectOne();
        release(new Ticket(batchId, batchGroup, batch.table(), batch.rows(), batch.bytes(), clock.millis()));
        batchSink.send(batchId, batch);
    }

    /**
     * Marks a batch as being written. The result is empty for a batch that nothing waits for: a duplicate, one that
     * was declared lost, or one from before a restart.
     */
    synchronized Optional<Ticket> take(String batchId) {
        Long tooShort = givenUp.remove(batchId);
        if (tooShort != null) {
            patienceMillis = Math.max(patienceMillis, 2 * tooShort);
        }
        Ticket ticket = travelling.remove(batchId);
        if (ticket != null) {
            held.put(batchId, ticket);
        }
        return Optional.ofNullable(ticket);
    }

    /** Marks a batch as waiting for a writer, when it is sent and again after a failed write. */
    synchronized void release(Ticket ticket) {
        held.remove(ticket.batchId);
        travelling.put(ticket.batchId, ticket);
    }

    synchronized void forget(Ticket ticket) {
        held.remove(ticket.batchId);
    }

    /**
     * Declares the batches lost that were sent more than a timeout ago, since their writer has found its queue empty.
     * The timeout doubles when such a batch arrives after all, which a slow processor in between can cause.
     */
    synchronized void queueIsEmpty(StagingTable.Role role) {
        if (held.values().stream().anyMatch(ticket -> ticket.table.role().route() == role)) {
            return;
        }
        long sentBefore = clock.millis() - patienceMillis;
        List<Ticket> overdue = travelling.values().stream()
                .filter(ticket -> ticket.table.role().route() == role && ticket.sentAt < sentBefore)
                .toList();
        for (Ticket ticket : overdue) {
            travelling.remove(ticket.batchId);
            ticket.batchGroup.lose();
        }
        if (!overdue.isEmpty()) {
            givenUp.put(overdue.getFirst().batchId, patienceMillis);
        }
        if (givenUp.size() > REMEMBERED_LOSSES) {
            givenUp.pollFirstEntry();
        }
    }
}
