package io.nificdc.cli;

import io.nificdc.engine.topic.PartitionStatus;
import io.nificdc.flows.KafkaFlowSource;
import io.nificdc.flows.nifi.DeployedFlow;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;

/** The live view's rows for Kafka: each partition's state, offset and lag, from View State of Load Kafka Topics. */
record PartitionRows(DeployedFlow flow) implements LiveView.Rows {
    @Override
    public List<String> heading() {
        return List.of("PARTITION", "STATE", "NEXT OFFSET", "LAG", "TABLE");
    }

    @Override
    public List<LiveView.Row> read() {
        return flow.viewState(KafkaFlowSource.KAFKA.reader()).entrySet().stream()
                .filter(entry -> isOfPartition(entry.getKey()))
                .map(entry -> row(entry.getKey(), entry.getValue()))
                .toList();
    }

    static boolean isOfPartition(String key) {
        return key.contains("/");
    }

    static LiveView.Row row(String key, String value) {
        Matcher parts = PartitionStatus.DESCRIPTION.matcher(value);
        return parts.matches()
                ? new LiveView.Row(
                        List.of(
                                key,
                                parts.group(1),
                                Objects.toString(parts.group(2), "-"),
                                Objects.toString(parts.group(3), "-"),
                                parts.group(4)),
                        parts.group(1).equals("LOADING"))
                : new LiveView.Row(List.of(key, "", "", "", value), false);
    }
}
