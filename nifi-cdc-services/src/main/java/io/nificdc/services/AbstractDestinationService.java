package io.nificdc.services;

import io.nificdc.api.destination.Destination;
import io.nificdc.api.topic.TopicDestination;
import io.nificdc.connectors.sql.SqlDestination;
import io.nificdc.connectors.sql.topic.SqlTopicTable;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.services.api.DestinationService;
import io.nificdc.services.api.PropertyChecks;
import io.nificdc.services.api.PropertyValues;
import java.util.List;
import java.util.Map;
import org.apache.nifi.annotation.lifecycle.OnDisabled;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.annotation.lifecycle.OnShutdown;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.controller.VerifiableControllerService;
import org.apache.nifi.logging.ComponentLog;

/** The base class of the destination services. A subclass adds its properties, and creates its warehouse from them. */
public abstract class AbstractDestinationService extends AbstractControllerService
        implements DestinationService, VerifiableControllerService {
    private volatile Destination destination;
    private volatile TopicDestination topics;

    /** Creates the warehouse from the properties, without connecting to it. */
    abstract Warehouse warehouse(PropertyContext context);

    @OnEnabled
    public void onEnabled(ConfigurationContext context) {
        Warehouse warehouse = warehouse(context);
        destination = new SqlDestination(warehouse, NamingProperties.read(PropertyValues.of(context)));
        topics = SqlTopicTable.in(warehouse);
    }

    /**
     * Closes the destination, which writes DuckDB's write-ahead log into its file. This also runs at shutdown, because
     * NiFi does not disable services then.
     */
    @OnDisabled
    @OnShutdown
    public void close() {
        if (destination != null) {
            destination.close();
        }
    }

    @Override
    public Destination destination() {
        return destination;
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
                return proposed.check();
            }
        });
    }
}
