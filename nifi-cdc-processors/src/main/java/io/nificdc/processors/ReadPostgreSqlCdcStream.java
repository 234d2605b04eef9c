package io.nificdc.processors;

import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.state.Scope;

@Tags({"cdc", "replication", "postgresql", "postgres", "wal"})
@CapabilityDescription("""
    Reads a PostgreSQL replication slot from the checkpoint, and sends the changes of replicated tables on as Avro \
    batches. It confirms the slot up to the checkpoint and no further. It follows DDL through the catalog, and a table \
    that may have changed in a way that the log does not carry is snapshotted again.""")
@SeeAlso({WriteJournal.class, MergeJournal.class})
@Stateful(scopes = Scope.CLUSTER, description = """
    stream.state is RUNNING, RETRYING, STOPPED or FAILED_PERMANENTLY, and stream.error gives the cause and the choices. \
    wal.position is the checkpoint, as an LSN. replication.slot names the slot, and wal.retained.bytes says how much \
    log the server keeps for it. All are copies, so clearing them changes nothing.""")
public class ReadPostgreSqlCdcStream extends ReadChangeStream {
    public static final PropertyDescriptor STARTING_POSITION =
            StartProperties.startingPosition("Starting WAL Position");

    public static final PropertyDescriptor RECOVERY_POSITION =
            RecoveryProperties.position("an LSN that the slot still has, such as 16/B374D848");

    public ReadPostgreSqlCdcStream() {
        super(new Labels(
                "wal.position",
                "wal.position.rewind",
                STARTING_POSITION,
                RECOVERY_POSITION,
                ColumnRuleProperties.FOR_TABLES));
    }
}
