package io.nificdc.core.protocol;

import io.nificdc.core.model.Declaration;
import io.nificdc.core.model.Generation;
import io.nificdc.core.model.Position;
import io.nificdc.core.source.Source;
import io.nificdc.core.source.SourceTable;
import io.nificdc.core.state.State;
import io.nificdc.core.state.TableState;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** What a NEW table may have to wait for. */
final class SnapshotGate {
    /** A table's declaration, and the log's end just after it was read. */
    private record Sighting(Declaration declaration, Position logEnd) {}

    private final Source source;
    private final long healBytes;
    private final Map<Generation, Sighting> sightings = new HashMap<>();

    SnapshotGate(Source source, long healBytes) {
        this.source = source;
        this.healBytes = healBytes;
    }

    /** Why a snapshot that nobody asked for does not start now. */
    Optional<String> obstacle(TableState table, SourceTable described, Instant now) {
        if (table.heals().due() && described.bytes() > healBytes) {
            return Optional.of(
                    "it is above Automatic Snapshot Size Limit. To read it again, raise that, or take the table off the list and add it again");
        }
        return table.heals()
                .pausedUntil(now)
                .map(until ->
                        "it has been read again three times or more within an hour, so the next snapshot starts at "
                                + until);
    }

    /** A filter goes by its table's name, so a renamed table, or one that a migration tool fills, would have none. */
    static Optional<String> unfilteredTwin(TableState table, Declaration declaration, State state) {
        return state.tables().values().stream()
                .filter(other -> table.generation().number() == 0
                        && !other.choice().excluded().isEmpty()
                        && !other.table().equals(table.table()))
                .filter(other -> table.table()
                                .name()
                                .matches("_+" + Pattern.quote(other.table().name()) + "_(gho|del|new|old)")
                        || (table.generation().addedAt() > other.generation().addedAt()
                                && declaration
                                        .schema()
                                        .names()
                                        .containsAll(other.choice().columns())))
                .findFirst()
                .map(
                        other -> "it may be a copy of " + other.table()
                                + ", which has excluded columns. To replicate it, give it an entry in Column Filter JSON, even one that excludes nothing");
    }

    /**
     * Whether the table's choice of columns has followed all DDL up to this declaration. Until then an excluded column may
     * be there under a name that the log has yet to tell.
     */
    boolean hasChoiceFor(TableState table, Declaration declaration) {
        Sighting earlier = sightings.remove(table.generation());
        if (table.choice().excluded().isEmpty() || (earlier != null && earlier.declaration.equals(declaration))) {
            return true;
        }
        sightings.put(table.generation(), new Sighting(declaration, source.now()));
        return false;
    }

    boolean awaitsReader(TableState table, State state) {
        Sighting sighting = sightings.get(table.generation());
        return sighting != null && sighting.logEnd.isAfter(state.checkpoint());
    }
}
