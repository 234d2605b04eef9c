package io.nificdc.flows.nifi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.nificdc.flows.FlowDescription;
import io.nificdc.servers.process.Waiting;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;

/**
 * A flow as NiFi has stored it in its folder, where it can be read whether or not that NiFi is running.
 *
 * @param parameters the parameters that have a value and are not sensitive
 */
public record StoredFlow(
        String groupId, String groupName, FlowDescription description, Map<String, String> parameters) {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** Returns the flows on the top level of the canvas. A folder that NiFi has not used has none. */
    public static List<StoredFlow> allIn(Path folder) throws IOException {
        JsonNode canvas = read(folder.resolve("conf/flow.json.gz"));
        List<StoredFlow> flows = new ArrayList<>();
        for (JsonNode group : canvas.at("/rootGroup/processGroups")) {
            // A group is recognised by its services, since the user may have renamed it.
            List<String> services = group.path("controllerServices").findValuesAsText("type");
            FlowDescription.ALL.stream()
                    .filter(description -> services.containsAll(description.serviceTypes()))
                    .forEach(description -> flows.add(new StoredFlow(
                            group.required("instanceIdentifier").asText(),
                            group.path("name").asText(),
                            description,
                            parametersOf(group.path("parameterContextName"), canvas))));
        }
        return flows;
    }

    /**
     * Waits until NiFi has written the current parameters to disk, which it does some time after a change. A crash
     * before then would make the next run forget the change.
     */
    public static void awaitWritten(DeployedFlow flow, Path folder) {
        Map<String, String> current = flow.plainParameters();
        Waiting.until("NiFi to store the parameters in " + folder, Duration.ofMinutes(1), () -> {
            try {
                return allIn(folder).stream()
                        .anyMatch(stored -> stored.groupId.equals(flow.groupId()) && stored.parameters.equals(current));
            } catch (IOException beingReplaced) {
                return false;
            }
        });
    }

    private static JsonNode read(Path file) throws IOException {
        if (Files.notExists(file) || Files.size(file) == 0) {
            return JSON.missingNode();
        }
        try (InputStream zipped = Files.newInputStream(file);
                InputStream json = new GZIPInputStream(zipped)) {
            return JSON.readTree(json);
        } catch (IOException e) {
            throw new IOException(
                    file + " holds the stored parameters, and cannot be read ("
                            + e.getClass().getSimpleName()
                            + "). Restore it from a backup, or see docs/operating/reinstalling.md.",
                    e);
        }
    }

    /**
     * As in NiFi, a context's own parameters win over inherited ones, and the first inherited context over the next.
     */
    private static Map<String, String> parametersOf(JsonNode contextName, JsonNode canvas) {
        Map<String, String> values = new HashMap<>();
        for (JsonNode context : canvas.path("parameterContexts")) {
            if (context.path("name").equals(contextName)) {
                for (JsonNode parameter : context.path("parameters")) {
                    if (parameter.hasNonNull("value")
                            && !parameter.path("sensitive").asBoolean()) {
                        values.put(
                                parameter.required("name").asText(),
                                parameter.required("value").asText());
                    }
                }
                for (JsonNode inherited : context.path("inheritedParameterContexts")) {
                    parametersOf(inherited, canvas).forEach(values::putIfAbsent);
                }
            }
        }
        return values;
    }
}
