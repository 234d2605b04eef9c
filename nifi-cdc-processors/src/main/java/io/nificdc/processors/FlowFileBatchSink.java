package io.nificdc.processors;

import io.nificdc.api.model.TableId;
import io.nificdc.engine.batch.BatchEncoder;
import io.nificdc.engine.batch.BatchSink;
import java.util.Map;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.apache.nifi.processor.Relationship;

/** Sends each batch as a FlowFile in a session of its own, so that it travels while the next one is read. */
record FlowFileBatchSink(ProcessSessionFactory sessions, Relationship relationship, String sourceUri)
        implements BatchSink {
    @Override
    public void send(String batchId, BatchEncoder batch) {
        TableId table = batch.table().source();
        ProcessSession session = sessions.createSession();
        try {
            FlowFile flowFile = session.putAllAttributes(
                    session.write(session.create(), batch::writeTo),
                    Map.of(
                            Attributes.SCHEMA, table.schema(),
                            Attributes.TABLE, table.name(),
                            Attributes.BATCH_ID, batchId,
                            Attributes.RECORD_COUNT, Long.toString(batch.rows()),
                            Attributes.MIME_TYPE, "application/avro-binary"));
            session.getProvenanceReporter().receive(flowFile, sourceUri + "/" + table);
            session.transfer(flowFile, relationship);
            session.commitAsync();
        } catch (RuntimeException e) {
            session.rollback();
            throw e;
        }
    }
}
