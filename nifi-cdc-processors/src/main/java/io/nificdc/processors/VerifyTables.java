package io.nificdc.processors;

import io.nificdc.engine.runtime.CronWindow;
import io.nificdc.engine.runtime.DifferenceReport;
import io.nificdc.engine.runtime.ProcessorActivity;
import io.nificdc.engine.state.VerificationState;
import io.nificdc.engine.verify.VerificationFormatter;
import io.nificdc.engine.verify.VerificationRuns;
import io.nificdc.services.api.PropertyChecks;
import io.nificdc.services.api.PropertyValues;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.PrimaryNodeOnly;
import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.behavior.TriggerSerially;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.configuration.DefaultSchedule;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.Validator;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

@Tags({"cdc", "replication", "verify", "repair", "reconcile"})
@CapabilityDescription("""
        Compares every replicated column of every live row with the source, while writes and replication go on, and can \
        repair what differs. The rows are scanned by Fetch Table Rows and compared by Merge Journal, so both must run.""")
@SeeAlso({FetchTableRows.class, MergeJournal.class})
@InputRequirement(InputRequirement.Requirement.INPUT_FORBIDDEN)
@PrimaryNodeOnly
@TriggerSerially
@DefaultSchedule(period = "100 millis")
@Stateful(scopes = Scope.CLUSTER, description = """
        For each table: EQUAL, DIFFERENT, REPAIRED, UNCHECKED or NEVER, when it was checked, and the rows compared, missing, \
        changed, extra and repaired. #run is IDLE or RUNNING. #request is the last Verify Now that was acted on.""")
@WritesAttributes({
    @WritesAttribute(attribute = Attributes.SCHEMA, description = "The source database."),
    @WritesAttribute(attribute = Attributes.TABLE, description = "The source table."),
    @WritesAttribute(attribute = Attributes.MIME_TYPE, description = "application/json")
})
public class VerifyTables extends CdcProcessor {
    public static final String REQUEST_KEY = "#request";

    private static final String WEEKLY = "0 0 3 ? * SUN";

    public static final PropertyDescriptor SCHEDULE = new PropertyDescriptor.Builder()
            .name("Verify Schedule CRON")
            .description(
                    "When the tables are compared with the source, as a Quartz expression in UTC. Empty means each Sunday at 03:00, and Off means never. A scheduled comparison makes one query at a time, for at most a tenth of the time, and skips tables above Automatic Snapshot Size Limit.")
            .defaultValue(WEEKLY)
            .addValidator(PropertyChecks.parsedBy(VerifyTables::schedule))
            .build();
    public static final PropertyDescriptor ACTION = new PropertyDescriptor.Builder()
            .name("Verify Action")
            .description("Report only reports missing, changed and extra rows. Repair also rewrites them.")
            .defaultValue("Report")
            .required(true)
            .addValidator(PropertyChecks.parsedBy(VerifyTables::action))
            .build();
    public static final PropertyDescriptor REQUEST = new PropertyDescriptor.Builder()
            .name("Verify Now")
            .description(
                    "Any new text here, such as today's date, starts one comparison. If it begins with Report or Repair, that is the comparison's action.")
            .addValidator(Validator.VALID)
            .build();
    public static final Relationship DIFFERENCE =
            relationship("difference", "One JSON FlowFile for each table that differs, with counts and sample keys.");

    private volatile VerificationRuns runs;
    private volatile @Nullable String lastRequest;

    private static @Nullable CronWindow schedule(@Nullable String typed) {
        String cron = typed == null || typed.isBlank() ? WEEKLY : typed.strip();
        return cron.matches("(?i)off|never") ? null : new CronWindow(cron, Instant.now());
    }

    private static VerificationState.Action action(String typed) {
        return PropertyValues.option(VerificationState.Action.class, typed, "Report or Repair");
    }

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(STATE_STORE, SCHEDULE, ACTION, REQUEST);
    }

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(DIFFERENCE);
    }

    @OnScheduled
    public void onScheduled(ProcessContext context) {
        runs = engine(context)
                .startVerifier(
                        schedule(context.getProperty(SCHEDULE).getValue()),
                        action(context.getProperty(ACTION).getValue()));
        lastRequest = null;
    }

    @Override
    Optional<ProcessorActivity> watchedActivity(ProcessContext context) {
        return Optional.of(connector(context).health().verifier);
    }

    @Override
    boolean work(ProcessContext context, ProcessSession session, ProcessSessionFactory sessions) {
        boolean first = lastRequest == null;
        String request =
                Objects.toString(context.getProperty(REQUEST).getValue(), "").strip();
        String handledBefore = lastRequest == null ? readViewState(context).getOrDefault(REQUEST_KEY, "") : lastRequest;
        String handled = !request.isEmpty() && !request.equals(handledBefore) && runs.start(actionOf(request, context))
                ? request
                : handledBefore;
        lastRequest = handled;
        runs.step();
        if (stateHasChanged(context) || first || !handled.equals(handledBefore)) {
            Map<String, String> entries =
                    VerificationFormatter.entries(connector(context).state().read());
            entries.put(REQUEST_KEY, handled);
            writeViewState(context, entries);
        }
        for (DifferenceReport report = connector(context).differences().poll();
                report != null;
                report = connector(context).differences().poll()) {
            send(report, session);
        }
        return false;
    }

    private static VerificationState.Action actionOf(String request, ProcessContext context) {
        String word = request.split("\\W", 2)[0];
        return action(
                word.matches("(?i)report|repair")
                        ? word
                        : context.getProperty(ACTION).getValue());
    }

    private static void send(DifferenceReport report, ProcessSession session) {
        Map<String, String> table = Map.of(
                Attributes.SCHEMA,
                report.table().schema(),
                Attributes.TABLE,
                report.table().name());
        session.transfer(session.putAllAttributes(jsonFlowFile(session, report.toJson()), table), DIFFERENCE);
    }
}
