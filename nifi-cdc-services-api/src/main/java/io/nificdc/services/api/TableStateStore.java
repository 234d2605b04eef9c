package io.nificdc.services.api;

import io.nificdc.engine.ReplicationEngine;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.controller.ControllerService;

@Tags({"cdc", "state"})
@CapabilityDescription("Holds one connector's checkpoint and the state of its tables.")
public interface TableStateStore extends ControllerService {
    ReplicationEngine engine();
}
