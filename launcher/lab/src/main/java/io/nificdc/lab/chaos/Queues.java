package io.nificdc.lab.chaos;

import com.fasterxml.jackson.databind.JsonNode;
import io.nificdc.flows.FlowDescription;
import io.nificdc.flows.nifi.DeployedFlow;
import io.nificdc.flows.nifi.NiFiApi;
import io.nificdc.servers.process.Waiting;
import java.time.Duration;
import java.util.Map;

/** Fills and empties the queue before a processor, as an operator would. */
public record Queues(NiFiApi api, DeployedFlow flow) {
    private static final Duration TIMEOUT = Duration.ofMinutes(3);

    public void stop(FlowDescription.Step step) {
        setRunStatus(step, "STOPPED");
        Waiting.until(
                step.name() + " to stop",
                TIMEOUT,
                () -> flow.processor(step.name())
                                .at("/status/aggregateSnapshot/activeThreadCount")
                                .asInt()
                        == 0);
    }

    /** Stops a processor until FlowFiles wait for it. */
    public void holdBack(FlowDescription.Step step) {
        stop(step);
        Waiting.until("a queue before " + step.name(), TIMEOUT, () -> length(step) > 1);
    }

    public int length(FlowDescription.Step step) {
        return connectionTo(step)
                .at("/status/aggregateSnapshot/flowFilesQueued")
                .asInt();
    }

    /** Lets FlowFiles pile up, drops them and starts the processor again. Returns how many there were. */
    public int empty(FlowDescription.Step step) {
        holdBack(step);
        String requests = "flowfile-queues/" + DeployedFlow.id(connectionTo(step)) + "/drop-requests";
        String request = requests + "/"
                + api.send("POST", requests, null).at("/dropRequest/id").asText();
        Waiting.until(
                "the queue to be emptied",
                TIMEOUT,
                () -> api.get(request).at("/dropRequest/finished").asBoolean());
        int dropped = api.send("DELETE", request, null)
                .at("/dropRequest/droppedCount")
                .asInt();
        if (dropped == 0) {
            throw new IllegalStateException("NiFi dropped nothing from the queue before " + step.name());
        }
        setRunStatus(step, "RUNNING");
        return dropped;
    }

    private JsonNode connectionTo(FlowDescription.Step step) {
        JsonNode processor = flow.processor(step.name());
        return api.get("process-groups/"
                        + processor.at("/component/parentGroupId").asText() + "/connections")
                .path("connections")
                .valueStream()
                .filter(candidate -> candidate.path("destinationId").asText().equals(DeployedFlow.id(processor)))
                .findAny()
                .orElseThrow();
    }

    private void setRunStatus(FlowDescription.Step step, String state) {
        JsonNode processor = flow.processor(step.name());
        api.send(
                "PUT",
                "processors/" + DeployedFlow.id(processor) + "/run-status",
                Map.of("revision", processor.required("revision"), "state", state));
    }
}
