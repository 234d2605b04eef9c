package io.nificdc.flows;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.nifi.components.PropertyDescriptor;

/** What a flow has because of where its data comes from. */
public sealed interface FlowSource permits SourceKind, KafkaFlowSource {
    String title();

    /** The parameter that lists what to copy. */
    PropertyDescriptor names();

    FlowDescription.Step reader();

    List<FlowDescription.Service> services();

    List<FlowDescription.Group> groups();

    /** The destination's properties that are no parameters of this flow, having no effect in it. */
    Set<PropertyDescriptor> unused();

    /** Where they differ from the properties' own. */
    Map<PropertyDescriptor, String> openflowDefaults();

    /** What the flow does, to follow its name. */
    String purpose();

    /** Where View State is, for the canvas. */
    String howToWatch();
}
