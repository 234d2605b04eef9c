package io.nificdc.services;

import io.nificdc.api.destination.Destination;
import io.nificdc.api.topic.TopicDestination;
import io.nificdc.connectors.sql.SqlDestination;
import io.nificdc.connectors.sql.mapping.NameMapping;
import io.nificdc.connectors.sql.topic.SqlTopicTable;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.services.api.DestinationService;
import io.nificdc.services.api.PropertyChecks;
import io.nificdc.services.api.PropertyValues;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.nifi.annotation.lifecycle.OnDisabled;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.annotation.lifecycle.OnShutdown;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.controller.VerifiableControllerService;
import org.apache.nifi.logging.ComponentLog;

/** The base class of the destination services. A subclass adds its properties, and creates its warehouse from them. */
public abstract class AbstractDestinationService extends AbstractControllerService
        implements DestinationService, VerifiableControllerService {
    private static final String MERGE_INTERVAL = "Minimum Merge Interval";

    /** The destination for each control schema in use, which is only one unless connectors share this service. */
    private final Map<String, Destination> destinations = new ConcurrentHashMap<>();

    private volatile String configuredControlSchema;
    private volatile Function<String, Destination> newDestination;
    private volatile TopicDestination topics;
    private volatile Duration minimumMergeInterval = Duration.ZERO;

    /** Returns the property that every destination has, each with the default that suits its cost. */
    static PropertyDescriptor mergeIntervalProperty(String defaultValue) {
        return new PropertyDescriptor.Builder()
                .name(MERGE_INTERVAL)
                .description(
                        "The least time from the start of one merge to the start of the next, which lets a warehouse suspend in between. A change after a quiet spell is merged at once, and so is a finished snapshot.")
                .defaultValue(defaultValue)
                .required(true)
                .addValidator(PropertyChecks.parsedBy(AbstractDestinationService::mergeInterval))
                .build();
    }

    private static Duration mergeInterval(String typed) {
        return PropertyValues.unquoted(typed).equals("0")
                ? Duration.ZERO
                : PropertyValues.duration(
                        typed, Duration.ZERO, Duration.ofDays(1), "from 0 sec to 1 day, such as 5 min");
    }

    /** Creates the warehouse from the properties, without connecting to it. */
    abstract Warehouse warehouse(PropertyContext context);

    @OnEnabled
    public void onEnabled(ConfigurationContext context) {
        Warehouse warehouse = warehouse(context);
        NameMapping naming = NamingProperties.read(PropertyValues.of(context));
        destinations.clear();
        configuredControlSchema = warehouse.dialect().controlSchema();
        destinations.put(configuredControlSchema, new SqlDestination(warehouse, naming));
        newDestination = controlSchema -> {
            getLogger()
                    .warn(
                            "This connector keeps its records in {}, where it was installed, and not in {}. Set Control Schema to the former, so that a reinstall finds them",
                            controlSchema,
                            configuredControlSchema);
            return new SqlDestination(warehouse.withControlSchema(controlSchema), naming);
        };
        topics = SqlTopicTable.in(warehouse);
        minimumMergeInterval = mergeInterval(
                context.getProperty(getPropertyDescriptor(MERGE_INTERVAL)).getValue());
    }

    /**
     * Closes the destination, which writes DuckDB's write-ahead log into its file. This also runs at shutdown, because
     * NiFi does not disable services then.
     */
    @OnDisabled
    @OnShutdown
    public void close() {
        destinations.values().forEach(Destination::close);
    }

    @Override
    public Destination destination(Optional<String> installedControlSchema) {
        return destinations.computeIfAbsent(installedControlSchema.orElse(configuredControlSchema), newDestination);
    }

    @Override
    public Duration minimumMergeInterval() {
        return minimumMergeInterval;
    }

    @Override
    public TopicDestination topics() {
        return topics;
    }

    @Override
    public List<ConfigVerificationResult> verify(
            ConfigurationContext context, ComponentLog log, Map<String, String> attributes) {
        return PropertyChecks.verify(() -> {
            try (Warehouse proposed = warehouse(context)) {
                // A service cannot tell whether its flow replicates tables or loads topics, so both are tried.
                return Stream.concat(proposed.verify().stream(), proposed.verifyTopics().stream())
                        .distinct()
                        .toList();
            }
        });
    }
}
