package io.nificdc.core.topic;

import io.nificdc.core.model.Check;
import io.nificdc.core.model.UnavailableException;
import io.nificdc.core.topic.load.RecordConverter;
import java.util.ArrayList;
import java.util.List;

/** What a start would do with each selected topic. It changes nothing. */
public final class TopicPreview {
    private TopicPreview() {}

    public static List<Check> check(Broker broker, TopicDestination destination, TopicSettings settings) {
        return check(broker, broker.newFormat(), destination, settings);
    }

    public static List<Check> check(
            Broker broker, RecordFormat format, TopicDestination destination, TopicSettings settings) {
        List<Check> checks = new ArrayList<>(broker.check(settings.topics()));
        if (checks.getFirst().passed()) {
            for (String topic : broker.topics(settings.topics())) {
                TopicTable table = destination.table(settings.naming().table(topic), settings.schematized());
                checks.add(checkTopic(broker, format, topic, table));
            }
        }
        return checks;
    }

    private static Check checkTopic(Broker broker, RecordFormat format, String topic, TopicTable table) {
        String step = "Topic " + topic;
        try {
            Masks masks = broker.masks(topic);
            String preview = table.preview(topic, masks);
            if (masks.descriptions().isEmpty()) {
                return Check.passed(step, preview);
            }
            broker.sample(topic, (partition, message) -> tryOut(format, partition, message));
            return Check.passed(step, preview + "\n-- Kept out: " + String.join("; ", masks.descriptions()));
        } catch (MaskException | UnavailableException e) {
            return Check.failed(step, "It would not be loaded: " + e.getMessage());
        }
    }

    private static void tryOut(RecordFormat format, Partition partition, Message message) {
        try {
            new RecordConverter(partition, "", format, TopicSettings.Tombstones.KEEP).convert(message, 0);
        } catch (BadRecordException e) {
            // A bad record gives no row, so it tells nothing about the masks.
        }
    }
}
