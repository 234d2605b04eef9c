package io.nificdc.services.api;

import io.nificdc.api.topic.Broker;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.controller.ControllerService;

@Tags({"cdc", "kafka", "source"})
@CapabilityDescription("Gives access to a Kafka cluster whose topics are loaded.")
public interface BrokerService extends ControllerService {
    Broker broker();
}
