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

/** The batches that are on their way on this node. It lives in memory: after a restart they are all read again. */
public final class InFlightBatches {
    private static final long FIRST_PATIENCE_MILLIS = 2_000;
    private static final int REMEMBERED_LOSSES = 1_000;

    record Ticket(String batchId, BatchGroup batchGroup, StagingTable table, long rows, long bytes, long sentAt) {}

    private final InstantSource clock;
    private final Map<String, Ticket> travelling = new LinkedHashMap<>();
    private final Map<String, Ticket> held = new HashMap<>();
    /** One batch of each loss, in case it turns up, with the patience that ran out on it. */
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

    /** Empty for a batch that nobody waits for: a repeat, one given up, or one from before a restart. */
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

    synchronized void release(Ticket ticket) {
        held.remove(ticket.batchId);
        travelling.put(ticket.batchId, ticket);
    }

    synchronized void forget(Ticket ticket) {
        held.remove(ticket.batchId);
    }

    /**
     * A writer found its queue empty, so batches that were sent a while ago are lost. The while doubles when one turns
     * up after all, which a slow processor in between can cause.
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
