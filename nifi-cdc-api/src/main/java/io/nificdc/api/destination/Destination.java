package io.nificdc.api.destination;

import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.ValueRange;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A database that holds the copies of the source's tables. A new destination implements this interface with its five
 * required parts, and adds the optional parts that it can support.
 *
 * <p>All parts are thread-safe, and each of their methods is safe to repeat. They throw {@link UnavailableException}
 * for a transient error, and {@link TableException} for a permanent error that concerns one table. Getting a part
 * makes no query.
 */
public interface Destination extends AutoCloseable {
    String DEFAULT_CONTROL_SCHEMA = "_NIFI_CDC";

    /** Returns the name that sets this connector's records apart from those of others in the same database. */
    default String controlSchema() {
        return DEFAULT_CONTROL_SCHEMA;
    }

    /** Returns a URI that says where the data goes, for provenance. It must hold no secret. */
    String uri();

    /** Checks that the destination can be written. Failures are returned as results, not thrown. */
    List<CheckResult> check();

    /** Returns the range of values that the destination's types can hold. */
    ValueRange valueRange();

    default WritePacing writePacing() {
        return WritePacing.IMMEDIATE;
    }

    /** Returns what the destination has found out that an operator should know, without a query. */
    default List<String> warnings() {
        return List.of();
    }

    ControlStore control();

    Staging staging();

    MergeCommitter merges();

    ReplicatedTables tables();

    TableAdmin admin();

    /** Returns empty if the destination can begin a table only with a snapshot. */
    default Optional<TableAdoption> adoption() {
        return Optional.empty();
    }

    /** Returns empty if the destination handles staging tables only one by one. */
    default Optional<BulkStaging> bulkStaging() {
        return Optional.empty();
    }

    /** Returns empty if the destination has no status view. */
    default Optional<StatusSink> status() {
        return Optional.empty();
    }

    /** Begins a dry run, or returns empty if the destination cannot preview its statements. */
    default Optional<DryRun> newDryRun() {
        return Optional.empty();
    }

    /** Returns empty if the destination needs no upkeep between merges. */
    default Optional<Maintenance> maintenance() {
        return Optional.empty();
    }

    @Override
    void close();

    /**
     * Runs work whose calls on this thread may share one login. Those calls then see only what others had committed
     * before the work began.
     */
    default <T> T inOneSession(Supplier<T> work) {
        return work.get();
    }
}
