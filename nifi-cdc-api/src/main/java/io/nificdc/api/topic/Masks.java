package io.nificdc.api.topic;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** What the transforms keep out of one topic's rows. */
public interface Masks {
    /** The topic's newest records, which are read only when asked for. */
    @FunctionalInterface
    interface Sample {
        /** Returns how many records the reader has taken. */
        int read(Consumer<RecordFormat.Entry> reader);
    }
    /** The transforms as the user has typed them, which is how a destination remembers them. */
    String lines();

    /** Each mask in a few words, such as "the field card". */
    List<String> descriptions();

    /** Whether the record has the field, for each mask that names one, by the mask's description. */
    Map<String, Boolean> fieldsIn(RecordFormat.Entry entry);

    /** Throws {@link MaskException} if earlier transforms kept out something that these let in, and do not name as released. */
    void requireCovers(String earlierLines);

    /** Does the same for what earlier transforms kept out of another topic alone, whose table this topic joins. */
    void requireCoversTopic(String otherTopic, String earlierLines);
}
