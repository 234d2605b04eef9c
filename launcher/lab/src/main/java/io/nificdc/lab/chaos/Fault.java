package io.nificdc.lab.chaos;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** The kinds of fault. A kind with a slow recovery has a lower weight, and so is drawn less often. */
public enum Fault {
    KILLED_NIFI("kill -9 of NiFi", 6),
    LOST_REPOSITORIES("lost repositories", 4),
    EMPTIED_CHANGE_QUEUE("emptied queue of changes", 12),
    EMPTIED_SNAPSHOT_QUEUE("emptied queue of a snapshot", 4),
    CUT_CONNECTIONS("cut connections", 14),
    HALF_OPEN_CONNECTIONS("half-open connections", 4),
    SOURCE_RESTART("restart of the source", 5),
    DESTINATION_RESTART("restart of the destination", 4),
    STOPPED_PROCESSOR("stopped processor", 4),
    LOCKED_LOGIN("locked login", 2);

    private final String description;
    private final int weight;

    Fault(String description, int weight) {
        this.description = description;
        this.weight = weight;
    }

    /** Draws faults at random. The list has every kind if the count allows it. */
    public static List<Fault> draw(int count, Random random) {
        List<Fault> weighted = Arrays.stream(values())
                .flatMap(fault -> Collections.nCopies(fault.weight, fault).stream())
                .toList();
        List<Fault> drawn = new ArrayList<>(List.of(values()));
        while (drawn.size() < count) {
            drawn.add(weighted.get(random.nextInt(weighted.size())));
        }
        Collections.shuffle(drawn, random);
        return drawn.subList(0, count);
    }

    @Override
    public String toString() {
        return description;
    }
}
