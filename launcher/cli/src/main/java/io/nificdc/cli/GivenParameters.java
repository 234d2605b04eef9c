package io.nificdc.cli;

import static java.util.stream.Collectors.joining;

import io.nificdc.flows.FlowDescription;
import io.nificdc.services.DuckDbDestinationService;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.nifi.components.PropertyDescriptor;

/** The parameters that one command line sets. An empty value asks for the default. */
final class GivenParameters {
    private final FlowDescription flow;
    private final Map<PropertyDescriptor, String> values = new HashMap<>();

    GivenParameters(FlowDescription flow) {
        this.flow = flow;
    }

    Map<PropertyDescriptor, String> values() {
        return Map.copyOf(values);
    }

    /** Throws if the parameter is given twice, because ignoring either value could silently drop a filter. */
    void put(PropertyDescriptor parameter, String value) {
        if (values.put(parameter, value.strip()) != null) {
            throw new IllegalArgumentException(parameter.getName()
                    + " is given twice. Give it once, and if it is a list, with all entries in that one value.");
        }
    }

    /** Adds a line to a parameter that two options share. */
    void addLine(PropertyDescriptor parameter, String line) {
        values.merge(parameter, line.strip(), (earlier, added) -> earlier + "\n" + added);
    }

    /** Drops the stored value, unless the command line gives one. Call this after all options have been added. */
    void resetUnlessGiven(PropertyDescriptor parameter) {
        values.putIfAbsent(parameter, "");
    }

    /** Sets a parameter from the NAME=VALUE of a -p option. Parameters that have options of their own are refused. */
    void assign(String assignment, Set<PropertyDescriptor> withOwnOptions) {
        String[] parts = assignment.split("=", 2);
        List<PropertyDescriptor> settable = flow.parameters().stream()
                .filter(parameter -> !parameter.isSensitive()
                        && !parameter.equals(DuckDbDestinationService.FILE)
                        && !withOwnOptions.contains(parameter))
                .toList();
        PropertyDescriptor named = settable.stream()
                .filter(parameter -> withoutSpaces(parameter.getName()).equalsIgnoreCase(withoutSpaces(parts[0])))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("-p cannot set '" + parts[0] + "'. It takes: "
                        + settable.stream().map(PropertyDescriptor::getName).collect(joining(", "))
                        + ". For the rest, see ./cdc run --help"));
        if (parts.length == 1) {
            throw new IllegalArgumentException(
                    "-p '%1$s' has no value. Write -p '%1$s=<value>', or -p '%1$s=' to reset it."
                            .formatted(named.getName()));
        }
        put(named, parts[1]);
    }

    private static String withoutSpaces(String name) {
        return name.replaceAll("[\\s\\p{Z}]", "");
    }
}
