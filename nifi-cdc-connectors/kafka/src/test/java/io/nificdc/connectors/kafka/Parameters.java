package io.nificdc.connectors.kafka;

import io.nificdc.api.health.AcceptedConditions;
import io.nificdc.api.topic.Broker;
import io.nificdc.api.topic.OffsetGap;
import io.nificdc.api.topic.TopicSelection;
import io.nificdc.engine.topic.TopicNaming;
import io.nificdc.engine.topic.TopicSettings;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;

/** Makes a broker and the loader's settings of parameters that are spelled cleanly, without NiFi's properties. */
record Parameters(Map<String, String> values) {
    Broker broker() {
        String registry = text("Schema Registry URL", "");
        return new KafkaBroker(
                new ClientSettingsBuilder(text("Kafka Bootstrap Servers", ""))
                        .login(
                                option("Kafka SASL Mechanism", ClientSettings.Mechanism.PLAIN),
                                text("Kafka SASL Username", ""),
                                text("Kafka SASL Password", ""))
                        .tls(
                                text("Kafka CA File", ""),
                                text("Kafka Key Store File", ""),
                                text("Kafka Key Store Password", ""))
                        .with(text("Kafka Client Properties", ""), text("Kafka Secret Client Properties", ""))
                        .build(option("Kafka Security Protocol", ClientSettings.Protocol.AUTOMATIC)),
                new RecordFormats(
                        option("Kafka Key Format", RecordFormats.Kind.STRING),
                        option("Kafka Value Format", RecordFormats.Kind.JSON),
                        registry.isEmpty()
                                ? null
                                : new SchemaRegistry(
                                        registry,
                                        text("Schema Registry Username", ""),
                                        text("Schema Registry Password", ""),
                                        text("Schema Registry CA File", "")),
                        text("Kafka Transforms", "")));
    }

    TopicSettings settings() {
        String[] flushTime = text("Buffer Flush Time", "10 sec").split(" ");
        return new TopicSettings(
                TopicSelection.parse(text("Kafka Topics", "")),
                text("Kafka Consumer Group ID", "nifi-cdc-test"),
                option("Kafka Auto Offset Reset", TopicSettings.OffsetReset.EARLIEST),
                new TopicNaming(text("Destination Schema", "KAFKA"), text("Kafka Topic To Table Map", "")),
                Boolean.parseBoolean(text("Enable Schematization", "false")),
                option("Tombstone Behavior", TopicSettings.Tombstones.KEEP),
                text("Error Tolerance", "none").equalsIgnoreCase("all") ? text("Dead Letter Topic", "") : null,
                new TopicSettings.Flush(
                        Duration.of(
                                Long.parseLong(flushTime[0]),
                                Map.of(
                                                "millis",
                                                ChronoUnit.MILLIS,
                                                "sec",
                                                ChronoUnit.SECONDS,
                                                "min",
                                                ChronoUnit.MINUTES,
                                                "hour",
                                                ChronoUnit.HOURS)
                                        .get(flushTime[1])),
                        Integer.parseInt(text("Buffer Flush Records", "10000")),
                        bytes(text("Buffer Flush Size", "20 MB"))),
                OffsetGap.parseNames(text("Kafka Accepted Gaps", "")),
                AcceptedConditions.parse(text("Accepted Conditions", "")));
    }

    private static long bytes(String size) {
        String[] parts = size.split(" ");
        return Long.parseLong(parts[0])
                * Map.of("KB", 1024L, "MB", 1024L * 1024).get(parts[1]);
    }

    private String text(String name, String usual) {
        return values.getOrDefault(name, usual);
    }

    private <E extends Enum<E>> E option(String name, E usual) {
        return Enum.valueOf(
                usual.getDeclaringClass(),
                text(name, usual.name()).toUpperCase(Locale.ROOT).replace('-', '_'));
    }
}
