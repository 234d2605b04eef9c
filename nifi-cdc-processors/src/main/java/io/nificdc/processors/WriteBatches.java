package io.nificdc.processors;

import io.nificdc.core.destination.StagingTable;
import io.nificdc.core.protocol.BatchWriter;
import java.util.List;
import java.util.Set;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.ReadsAttribute;
import org.apache.nifi.annotation.behavior.TriggerWhenEmpty;
import org.apache.nifi.annotation.configuration.DefaultSettings;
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
@DefaultSettings(yieldDuration = "50 millis")
@ReadsAttribute(
        attribute = Attributes.BATCH_ID,
        description = "Identifies the batch. One that nobody waits for any more is dropped.")
public abstract class WriteBatches extends CdcProcessor {
    public static final Relationship SUCCESS = relationship("success", "Batches that are stored in the destination.");
    public static final Relationship FAILURE =
            relationship("failure", "Batches that failed their table, and FlowFiles that are no batches.");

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
        writer = new BatchWriter(node(context), destination(context), role);
    }

    @Override
    boolean work(ProcessContext context, ProcessSession session, ProcessSessionFactory sessions) {
        FlowFile flowFile = session.get();
        if (flowFile == null) {
            // A queue that gives nothing may still hold penalized FlowFiles.
            if (session.getQueueSize().getObjectCount() == 0) {
                writer.queueIsEmpty();
            }
            return false;
        }
        String batchId;
        try {
            batchId = Attributes.required(flowFile, Attributes.BATCH_ID);
        } catch (IllegalArgumentException e) {
            refuse(session, flowFile, FAILURE, e);
            return true;
        }
        switch (writer.write(batchId, () -> session.read(flowFile))) {
            case STORED -> {
                session.getProvenanceReporter()
                        .send(flowFile, destination(context).uri());
                session.transfer(flowFile, SUCCESS);
            }
            case OBSOLETE -> session.remove(flowFile);
            case FAILED -> session.transfer(flowFile, FAILURE);
        }
        return true;
    }
}
