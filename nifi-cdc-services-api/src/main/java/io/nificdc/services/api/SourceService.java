package io.nificdc.services.api;

import io.nificdc.api.source.Source;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.controller.ControllerService;

@Tags({"cdc", "source"})
@CapabilityDescription("Gives access to a database whose tables are replicated.")
public interface SourceService extends ControllerService {
    Source source();
}
