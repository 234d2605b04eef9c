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
    private static final long FIRST_TIMEOUT_MILLIS = 2_000;
    private static final int REMEMBERED_LOSSES = 1_000;

    record Ticket(String batchId, BatchGroup batchGroup, StagingTable table, long rows, long bytes, long sentAt) {}

    private final InstantSource clock;
    private final Map<String, Ticket> queued = new LinkedHashMap<>();
    private final Map<String, Ticket> beingWritten = new HashMap<>();
    /** One batch of each loss, with the timeout that it exceeded, in case the batch arrives after all. */
    private final SequencedMap<String, Long> declaredLost = new LinkedHashMap<>();

    private long timeoutMillis = FIRST_TIMEOUT_MILLIS;

    InFlightBatches(InstantSource clock) {
        this.clock = clock;
    }

    public void send(BatchGroup batchGroup, BatchEncoder batch, BatchSink batchSink) {
        String batchId = UUID.randomUUID().toString();
        batchGroup.expectOne();
        markQueued(new Ticket(batchId, batchGroup, batch.table(), batch.rows(), batch.bytes(), clock.millis()));
        batchSink.send(batchId, batch);
    }

    /**
     * Marks a batch as being written. The result is empty for a batch that nothing waits for: a duplicate, one that
     * was declared lost, or one from before a restart.
     */
    synchronized Optional<Ticket> markBeingWritten(String batchId) {
        Long tooShort = declaredLost.remove(batchId);
        if (tooShort != null) {
            timeoutMillis = Math.max(timeoutMillis, 2 * tooShort);
        }
        Ticket ticket = queued.remove(batchId);
        if (ticket != null) {
            beingWritten.put(batchId, ticket);
        }
        return Optional.ofNullable(ticket);
    }

    /** Marks a batch as waiting for a writer, when it is sent and again after a failed write. */
    synchronized void markQueued(Ticket ticket) {
        beingWritten.remove(ticket.batchId);
        queued.put(ticket.batchId, ticket);
    }

    synchronized void markDone(Ticket ticket) {
        beingWritten.remove(ticket.batchId);
    }

    /**
     * Declares the batches lost that were sent more than a timeout ago, since their writer has found its queue empty.
     * The timeout doubles when such a batch arrives after all, which a slow processor in between can cause.
     */
    synchronized void queueIsEmpty(StagingTable.Role role) {
        if (beingWritten.values().stream()
                .anyMatch(ticket -> ticket.table.role().route() == role)) {
            return;
        }
        long sentBefore = clock.millis() - timeoutMillis;
        List<Ticket> overdue = queued.values().stream()
                .filter(ticket -> ticket.table.role().route() == role && ticket.sentAt < sentBefore)
                .toList();
        for (Ticket ticket : overdue) {
            queued.remove(ticket.batchId);
            ticket.batchGroup.lose();
        }
        if (!overdue.isEmpty()) {
            declaredLost.put(overdue.getFirst().batchId, timeoutMillis);
        }
        if (declaredLost.size() > REMEMBERED_LOSSES) {
            declaredLost.pollFirstEntry();
        }
    }
}
