package io.nificdc.services.api;

import io.nificdc.api.destination.Destination;
import io.nificdc.api.topic.TopicDestination;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.controller.ControllerService;

@Tags({"cdc", "destination"})
@CapabilityDescription("Gives access to the place where replicated tables are kept.")
public interface DestinationService extends ControllerService {
    Destination destination();

    TopicDestination topics();
}
