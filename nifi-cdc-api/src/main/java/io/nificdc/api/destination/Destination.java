package io.nificdc.api.destination;

import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.ValueRange;
import java.util.List;
import java.util.Optional;

/**
 * Where the copies are kept. All of its parts are thread-safe, and each of their methods is safe to repeat. They throw
 * {@link UnavailableException} for a failure that passes, and {@link TableException} for one that concerns a single table.
 * Getting a part makes no query.
 */
public interface Destination extends AutoCloseable {
    /** Says where the data goes, for provenance. It holds no secret. */
    String uri();

    /** Checks that the destination can be written. It reports faults rather than throwing them. */
    List<CheckResult> check();

    /** Says which values its types can hold. */
    ValueRange valueRange();

    ControlStore control();

    Staging staging();

    MergeCommitter merges();

    ReplicatedTables tables();

    TableAdmin admin();

    default Optional<TableAdoption> adoption() {
        return Optional.empty();
    }

    default Optional<StatusSink> status() {
        return Optional.empty();
    }

    default Optional<DryRun> newDryRun() {
        return Optional.empty();
    }

    default Optional<Maintenance> maintenance() {
        return Optional.empty();
    }

    @Override
    void close();
}
