package io.nificdc.processors;

import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.state.Scope;

@Tags({"cdc", "replication", "mysql", "binlog"})
@CapabilityDescription("""
        Reads MySQL's binary log from the checkpoint, and sends the changes of replicated tables on as Avro batches. At DDL \
        it starts a new journal in the destination. A table that may have changed in a way that the log does not carry is \
        snapshotted again.""")
@SeeAlso({WriteJournal.class, MergeJournal.class})
@Stateful(scopes = Scope.CLUSTER, description = """
        stream.state is RUNNING, RETRYING, STOPPED or FAILED_PERMANENTLY, and stream.error gives the cause and the choices. \
        binlog.position.dml is the checkpoint, as <file>/<offset>, and binlog.position.rewind where a re-read ends. \
        stream.caught.up is true when the source has nothing more to send. All are copies, so clearing them changes nothing.""")
public class ReadMySqlCdcStream extends ReadChangeStream {
    public static final PropertyDescriptor STARTING_POSITION =
            StartProperties.startingPosition("Starting Binlog Position");
    public static final PropertyDescriptor RECOVERY_POSITION = RecoveryProperties.position(
            "a file such as binlog.000042, a file and an offset such as binlog.000042/157, or the GTID set of the transactions that are not to be read");

    public ReadMySqlCdcStream() {
        super(new Labels(
                "binlog.position.dml",
                "binlog.position.rewind",
                STARTING_POSITION,
                RECOVERY_POSITION,
                ColumnRuleProperties.FOR_TABLES));
    }
}
