package io.nificdc.processors;

import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.state.Scope;

@Tags({"cdc", "replication", "mysql", "binlog"})
@CapabilityDescription("""
        Reads MySQL's binary log from the checkpoint, and sends the changes of replicated tables on as Avro batches. At DDL \
        it starts a new journal in the destination. A table that may have changed in a way that the log does not carry is \
        snapshotted again.""")
@SeeAlso({WriteJournal.class, MergeJournal.class})
@Stateful(scopes = Scope.CLUSTER, description = """
        binlog.position.dml is the checkpoint, as <file>/<offset>. It is a copy from the Table State Store, so clearing \
        it changes nothing.""")
public class ReadMySqlCdcStream extends ReadChangeStream {
    public ReadMySqlCdcStream() {
        super("binlog.position.dml");
    }
}
