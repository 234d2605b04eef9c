package io.nificdc.core.topic;

import java.util.List;

/** What the transforms keep out of one topic's rows. */
public interface Masks {
    /** The transforms as the user has typed them, which is how a destination remembers them. */
    String lines();

    /** Each mask in a few words, such as "the field card". */
    List<String> descriptions();

    /** Throws {@link MaskException} if earlier transforms kept out something that these let in, and do not name as released. */
    void requireAllOf(String earlierLines);
}
