package io.nificdc.processors;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.destination.StagingTable;
import io.nificdc.engine.runtime.BatchWriter;
import io.nificdc.engine.runtime.ProcessorActivity;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.ReadsAttribute;
import org.apache.nifi.annotation.behavior.TriggerWhenEmpty;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.apache.nifi.processor.Relationship;

/** Stores batches in the destination. It also runs while its queue is empty, which is how lost batches are noticed. */
@InputRequirement(InputRequirement.Requirement.INPUT_REQUIRED)
@TriggerWhenEmpty
@ReadsAttribute(
        attribute = Attributes.BATCH_ID,
        description = "Identifies the batch. One that nobody waits for any more is dropped.")
public abstract class WriteBatches extends CdcProcessor {
    public static final Relationship SUCCESS = relationship("success", "Batches that are stored in the destination.");
    public static final Relationship FAILURE =
            relationship("failure", "Batches that failed their table, and FlowFiles that are no batches.");

    /** Snowpipe Streaming takes seconds to commit, so batches are sent together and then waited for together. */
    private static final int MAX_BATCHES = 100;

    /** A batch that is being written. Each has a session of its own, so that its failure rolls back no other batch. */
    private record PendingWrite(ProcessSession session, FlowFile flowFile, BatchWriter.Write write) {}

    private final StagingTable.Role role;
    private volatile BatchWriter writer;

    WriteBatches(StagingTable.Role role) {
        this.role = role;
    }

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(STATE_STORE, DESTINATION);
    }

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(SUCCESS, FAILURE);
    }

    @OnScheduled
    public void onScheduled(ProcessContext context) {
        writer = engine(context).startWriter(destination(context), role);
    }

    @Override
    Optional<ProcessorActivity> watchedActivity(ProcessContext context) {
        return Optional.of(activity(context));
    }

    private ProcessorActivity activity(ProcessContext context) {
        return connector(context).health().writerOf(role);
    }

    @Override
    boolean work(ProcessContext context, ProcessSession session, ProcessSessionFactory sessions) {
        return activity(context).step(() -> store(context, session, sessions));
    }

    private boolean store(ProcessContext context, ProcessSession session, ProcessSessionFactory sessions) {
        Deque<PendingWrite> sent = new ArrayDeque<>();
        try {
            long bytes = 0;
            while (sent.size() < MAX_BATCHES
                    && bytes < Batch.TARGET_BYTES
                    && sendNext(sessions.createSession(), sent)) {
                bytes += sent.getLast().flowFile.getSize();
            }
            // A queue that returns no FlowFile may still hold penalized ones.
            if (sent.isEmpty() && session.getQueueSize().getObjectCount() == 0) {
                writer.queueIsEmpty();
            }
            return !sent.isEmpty();
        } finally {
            finishAll(context, sent);
        }
    }

    private boolean sendNext(ProcessSession session, Deque<PendingWrite> sent) {
        int before = sent.size();
        try {
            FlowFile flowFile = session.get();
            if (flowFile != null) {
                sent.add(new PendingWrite(session, flowFile, begin(session, flowFile)));
            }
            return flowFile != null;
        } finally {
            if (sent.size() == before) {
                session.rollback();
            }
        }
    }

    private BatchWriter.Write begin(ProcessSession session, FlowFile flowFile) {
        String batchId;
        try {
            batchId = Attributes.required(flowFile, Attributes.BATCH_ID);
        } catch (IllegalArgumentException e) {
            reportUnusable(flowFile, e);
            return () -> BatchWriter.Outcome.FAILED;
        }
        return writer.begin(batchId, () -> session.read(flowFile));
    }

    /**
     * Finishes the writes in order. It continues after a failure, because every write that has begun must be finished.
     */
    private void finishAll(ProcessContext context, Deque<PendingWrite> sent) {
        PendingWrite next = sent.poll();
        if (next == null) {
            return;
        }
        boolean committed = false;
        try {
            route(context, next);
            next.session.commitAsync();
            committed = true;
        } finally {
            if (!committed) {
                next.session.rollback();
            }
            finishAll(context, sent);
        }
    }

    private static void route(ProcessContext context, PendingWrite sent) {
        switch (sent.write.finish()) {
            case STORED -> {
                sent.session
                        .getProvenanceReporter()
                        .send(sent.flowFile, destination(context).uri());
                sent.session.transfer(sent.flowFile, SUCCESS);
            }
            case OBSOLETE -> sent.session.remove(sent.flowFile);
            case FAILED -> sent.session.transfer(sent.flowFile, FAILURE);
        }
    }
}
