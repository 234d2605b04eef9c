package io.nificdc.services.api;

import io.nificdc.api.destination.Destination;
import io.nificdc.api.topic.TopicDestination;
import java.time.Duration;
import java.util.Optional;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.controller.ControllerService;

@Tags({"cdc", "destination"})
@CapabilityDescription("Gives access to the place where replicated tables are kept.")
public interface DestinationService extends ControllerService {
    /** Returns the destination. A connector that is installed keeps its control schema, and a new one gets the configured one. */
    Destination destination(Optional<String> installedControlSchema);

    /** Returns the least time between the starts of two merges. */
    Duration minimumMergeInterval();

    TopicDestination topics();
}
