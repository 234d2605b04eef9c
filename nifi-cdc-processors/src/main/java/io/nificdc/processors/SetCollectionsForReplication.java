package io.nificdc.processors;

import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.PropertyDescriptor;

@Tags({"cdc", "replication", "snapshot", "mongodb", "collections"})
@CapabilityDescription("""
    Chooses the MongoDB collections to replicate, and checks for new ones every five seconds. It prepares each one's \
    snapshot and asks Fetch Table Rows for it, one FlowFile per range of _id. A collection that is taken off the list \
    keeps its destination table; added again, it is loaded afresh.""")
@SeeAlso({FetchTableRows.class, LoadRows.class})
public class SetCollectionsForReplication extends PlanSnapshots {
    public static final PropertyDescriptor COLLECTION_NAMES = names(
            "Included Collection Names",
            "Collections to replicate, as database.collection, with commas or line breaks between them. Letter case counts. Put a name that holds a comma in backticks.");

    public static final PropertyDescriptor COLLECTION_REGEX = regex(
            "Included Collection Regex",
            "Also replicates every collection, present or future, whose whole database.collection name matches. For example shop\\..*");

    public SetCollectionsForReplication() {
        super(new Labels(COLLECTION_NAMES, COLLECTION_REGEX, ColumnRuleProperties.FOR_COLLECTIONS));
    }
}
