package io.nificdc.processors;

import io.nificdc.api.destination.StagingTable;
import org.apache.nifi.annotation.configuration.DefaultSettings;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;

@Tags({"cdc", "replication", "journal"})
@CapabilityDescription("""
        Stores batches of changes in their table's journal. The checkpoint moves only past changes that are stored, and \
        batches that get lost on the way are read again from the source's log.""")
@SeeAlso({ReadMySqlCdcStream.class, MergeJournal.class})
@DefaultSettings(yieldDuration = "200 millis")
public class WriteJournal extends WriteBatches {
    public WriteJournal() {
        super(StagingTable.Role.JOURNAL);
    }
}
