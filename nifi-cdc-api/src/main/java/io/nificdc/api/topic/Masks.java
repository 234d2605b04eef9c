package io.nificdc.api.topic;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The masks of one topic. A mask is a field, a header or a set of records that the user's transforms keep out of the
 * destination.
 */
public interface Masks {
    /** The topic's newest records, which are fetched only on demand. */
    @FunctionalInterface
    interface Sample {
        /** Passes the records to the reader, and returns how many it accepted. */
        int read(Consumer<RecordFormat.Entry> reader);
    }
    /** Returns the transforms as the user typed them, which is the form in which a destination stores them. */
    String lines();

    /** Describes each mask in a few words, such as "the field card". */
    List<String> descriptions();

    /**
     * For each mask that names a field, tells whether the record has that field. The keys are the masks' descriptions.
     */
    Map<String, Boolean> fieldsIn(RecordFormat.Entry entry);

    /**
     * Checks that these masks cover those of the transforms that the topic was loaded with earlier.
     *
     * @throws MaskException if the earlier transforms kept out something that the current ones let in without naming
     *     it as released
     */
    void requireCovers(String earlierLines);

    /** Checks in the same way that these masks cover those that apply only to another topic in the same table. */
    void requireCoversTopic(String otherTopic, String earlierLines);
}
