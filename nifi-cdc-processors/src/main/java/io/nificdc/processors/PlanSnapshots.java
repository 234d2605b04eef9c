package io.nificdc.processors;

import io.nificdc.api.model.TableSelection;
import io.nificdc.engine.runtime.ProcessorActivity;
import io.nificdc.engine.snapshot.ChunkRequest;
import io.nificdc.engine.snapshot.SetupChecks;
import io.nificdc.engine.snapshot.SnapshotPlanner;
import io.nificdc.engine.snapshot.Throttle;
import io.nificdc.engine.state.SnapshotRequests;
import io.nificdc.services.api.PropertyChecks;
import io.nificdc.services.api.PropertyValues;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.PrimaryNodeOnly;
import org.apache.nifi.annotation.behavior.TriggerSerially;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.configuration.DefaultSchedule;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.VerifiableProcessor;

/**
 * Selects the tables to replicate, and plans their snapshots. A subclass adds only a name, documentation and the
 * properties that use its source's terms.
 */
@InputRequirement(InputRequirement.Requirement.INPUT_FORBIDDEN)
@PrimaryNodeOnly
@TriggerSerially
@DefaultSchedule(period = "100 millis")
@WritesAttributes({
    @WritesAttribute(attribute = Attributes.SCHEMA, description = "The source database."),
    @WritesAttribute(attribute = Attributes.TABLE, description = "The source table."),
    @WritesAttribute(attribute = Attributes.ADDED_AT, description = "When the table was added, in epoch seconds."),
    @WritesAttribute(attribute = Attributes.GENERATION, description = "Which of the table's snapshots this is."),
    @WritesAttribute(attribute = Attributes.CHUNK, description = "The number of the key range, from 0.")
})
public abstract class PlanSnapshots extends CdcProcessor implements VerifiableProcessor {
    public static final PropertyDescriptor CHUNK_ROWS = new PropertyDescriptor.Builder()
            .name("Snapshot Chunk Rows")
            .description(
                    "The most rows in one key range: what one query reads, and what a restart may have to read again. Tables with wide rows get smaller ranges.")
            .defaultValue("100000")
            .required(true)
            .addValidator(PropertyChecks.parsedBy(PropertyValues::positive))
            .build();

    public static final PropertyDescriptor SIZE_LIMIT = new PropertyDescriptor.Builder()
            .name("Automatic Snapshot Size Limit")
            .description(
                    "A larger table never gets a new snapshot automatically. If only a snapshot could fix it, it keeps its last state and raises a bulletin.")
            .defaultValue("50 GB")
            .required(true)
            .addValidator(PropertyChecks.parsedBy(PlanSnapshots::sizeLimit))
            .build();

    public static final PropertyDescriptor BACKFILL_TABLES = new PropertyDescriptor.Builder()
            .name("Backfill Tables")
            .description(
                    "Tables to snapshot again, as database.table, or * for all. Each gets one snapshot when it is added to this list, even if it has FAILED, and stays readable meanwhile.")
            .addValidator(PropertyChecks.parsedBy(names -> SnapshotRequests.parse(names, null)))
            .build();
    public static final PropertyDescriptor EXCLUSIONS = new PropertyDescriptor.Builder()
            .name("Re-snapshot Table Exclusions")
            .description(
                    "Tables that are kept out of replication, as database.table. A table that is removed from this list gets a new snapshot. Backfill Tables does that in one step.")
            .addValidator(PropertyChecks.parsedBy(names -> SnapshotRequests.parse(null, names)))
            .build();

    public static final Relationship SUCCESS = relationship("success", "One empty FlowFile per key range to read.");

    /** The properties that each source names in its own way. */
    record Labels(PropertyDescriptor names, PropertyDescriptor regex, ColumnRuleProperties.Group rules) {}

    private final Labels labels;
    private volatile SnapshotPlanner planner;

    PlanSnapshots(Labels labels) {
        this.labels = labels;
    }

    static PropertyDescriptor names(String name, String description) {
        return new PropertyDescriptor.Builder()
                .name(name)
                .description(description)
                .addValidator(PropertyChecks.parsedBy(names -> TableSelection.parse(names, null)))
                .build();
    }

    static PropertyDescriptor regex(String name, String description) {
        return new PropertyDescriptor.Builder()
                .name(name)
                .description(description)
                .addValidator(PropertyChecks.parsedBy(regex -> TableSelection.parse(null, regex)))
                .build();
    }

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return Stream.of(
                        List.of(STATE_STORE, SOURCE, DESTINATION, labels.names, labels.regex),
                        labels.rules.properties(),
                        List.of(
                                CHUNK_ROWS,
                                ThrottleProperties.ROWS_PER_SECOND,
                                SIZE_LIMIT,
                                StartProperties.INGESTION_TYPE,
                                BACKFILL_TABLES,
                                EXCLUSIONS))
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(SUCCESS);
    }

    @OnScheduled
    public void onScheduled(ProcessContext context) {
        planner = engine(context).startPlanner(source(context), destination(context), settings(context));
    }

    @Override
    Optional<ProcessorActivity> watchedActivity(ProcessContext context) {
        return Optional.of(connector(context).health().planner);
    }

    private SnapshotPlanner.Settings settings(ProcessContext context) {
        return new SnapshotPlanner.Settings(
                selection(context),
                labels.rules.read(context),
                Throttle.chunkRows(
                        PropertyValues.positive(context.getProperty(CHUNK_ROWS).getValue()),
                        ThrottleProperties.read(context)),
                sizeLimit(context.getProperty(SIZE_LIMIT).getValue()),
                StartProperties.ingestionType(context),
                SnapshotRequests.parse(
                        context.getProperty(BACKFILL_TABLES).getValue(),
                        context.getProperty(EXCLUSIONS).getValue()));
    }

    @Override
    Duration idleTimeBeforeYield() {
        return BURST_WINDOW;
    }

    @Override
    boolean work(ProcessContext context, ProcessSession session, ProcessSessionFactory sessions) {
        for (ChunkRequest request : connector(context).health().planner.step(planner::step)) {
            session.transfer(session.putAllAttributes(session.create(), Attributes.of(request)), SUCCESS);
        }
        return stateHasChanged(context);
    }

    @Override
    public List<ConfigVerificationResult> verify(
            ProcessContext context, ComponentLog log, Map<String, String> attributes) {
        return PropertyChecks.verify(() ->
                new SetupChecks(connector(context), source(context), destination(context), settings(context)).run());
    }

    private TableSelection selection(ProcessContext context) {
        return TableSelection.parse(
                context.getProperty(labels.names).getValue(),
                context.getProperty(labels.regex).getValue());
    }

    private static long sizeLimit(String typed) {
        return PropertyValues.bytes(typed, 0, Long.MAX_VALUE, "such as 50 GB");
    }
}
