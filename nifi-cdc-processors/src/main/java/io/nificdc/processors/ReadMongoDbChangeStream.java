package io.nificdc.processors;

import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.state.Scope;

@Tags({"cdc", "replication", "mongodb", "change stream", "oplog"})
@CapabilityDescription("""
    Reads one MongoDB change stream from the checkpoint, and sends the majority-committed changes of replicated \
    collections on as Avro batches. A collection that is created again or replaced is snapshotted again.""")
@SeeAlso({WriteJournal.class, MergeJournal.class})
@Stateful(scopes = Scope.CLUSTER, description = """
    stream.state is RUNNING, RETRYING, STOPPED or FAILED_PERMANENTLY, and stream.error gives the cause and the choices. \
    oplog.position is the checkpoint's cluster time, as <seconds>/<increment>, and oplog.position.rewind where a re-read \
    ends. stream.caught.up is true when the source has nothing more to send. All are copies, so clearing them changes nothing.""")
public class ReadMongoDbChangeStream extends ReadChangeStream {
    public static final PropertyDescriptor STARTING_POSITION =
            StartProperties.startingPosition("Starting Oplog Position");

    public static final PropertyDescriptor RECOVERY_POSITION = RecoveryProperties.position(
            "a cluster time such as 1798351129/4, or a time with its zone such as 2026-12-27T06:00:00Z");

    public ReadMongoDbChangeStream() {
        super(new Labels(
                "oplog.position",
                "oplog.position.rewind",
                STARTING_POSITION,
                RECOVERY_POSITION,
                ColumnRuleProperties.FOR_COLLECTIONS));
    }
}
