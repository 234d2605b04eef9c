package io.nificdc.api.source;

import io.nificdc.api.error.TableException;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.model.SuspectedDrift;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.ValueRange;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A database whose tables are copied. Thread-safe. Connection trouble is an {@link UnavailableException}. It knows only its own offsets, not those of later timelines. */
public interface Source extends AutoCloseable {
    /** Where the data comes from, for provenance. Holds no secret. */
    String uri();

    /** Checks the login, its rights and the server's settings. Reports faults rather than throwing them. */
    List<CheckResult> check();

    /** Asked while the checks fail: whether the fault lets tables change with nothing in the log after a position. */
    default Optional<SuspectedDrift> unloggedChanges(Position checkpoint) {
        return Optional.empty();
    }

    /** For Verify alone: what stands in the way of following these tables together, or for long. */
    default List<CheckResult> advise(Set<TableId> tables) {
        return List.of();
    }

    List<TableId> tables();

    /**
     * The selected tables whose copies would lack rows that lie outside them, each with the reason and the remedy. They may
     * include some that are not among {@link #tables}. It is asked again and again.
     */
    default Map<TableId, String> refusals(Predicate<TableId> selected) {
        return Map.of();
    }

    /** What to tell a user whose parameters select nothing. */
    String howToSelect();

    /** The table as it is now. Throws {@link TableException} if it cannot be copied. */
    SourceTable describe(TableId table);

    /** What may make a table's copy differ without the log telling. {@code logicalKey} is empty if its own key is used. */
    List<String> warnings(TableId table, List<String> logicalKey);

    /**
     * What the upgrade from format 1 means for one table.
     *
     * @param declaration the stored one, with what that format lacks
     * @param doubt present if the earlier release may have copied wrong values
     */
    record Upgrade(SourceTableSchema declaration, Optional<SuspectedDrift> doubt) {}

    /** Asked once for each table that an earlier release has copied. Its declaration costs a query of the destination. */
    default Optional<Upgrade> upgrade(Supplier<SourceTableSchema> stored, ValueRange range) {
        return Optional.empty();
    }

    /** Why a reader that begins at the checkpoint might not be told of all changes of a table that has just been described. */
    default Optional<String> obstacleToStart(SourceTable table, Position checkpoint) {
        return Optional.empty();
    }

    /** The end of the log. Every change that a query has seen is at or before it. */
    Position now();

    /** Near the end of the log, for those who only watch. Asking writes nothing to it. */
    default Position glance() {
        return now();
    }

    /**
     * Waits until new queries of these snapshots see every transaction that was in the log when they were first named.
     * Returns those that have to be asked about again, each with the reason.
     */
    Map<Generation, String> awaitVisible(Set<Generation> snapshots);

    /** Whether the log goes on after a position, here or on the server that has taken its place. */
    LogContinuity trace(Position from);

    /** Why the log after a position, which has waited this long, has used up half of what the source keeps. It ends with the remedy. */
    Optional<String> retentionRisk(Position checkpoint, Duration behind);

    /** Why the log that the source keeps for this reader alone may fill its disk. It ends with the remedy. */
    default Optional<String> diskRisk(Position checkpoint) {
        return Optional.empty();
    }

    /** Whether transactions that were read on another server lie after a position. Only a reader from there passes over them. */
    boolean hasRepeatsAfter(Position position);

    /** Where a new connector begins. A source that keeps its log for each reader keeps it for this one from there on. */
    Position begin(String installation);

    /** Where a connector can go on instead. Throws {@link IllegalArgumentException}, with a message for the user, if there is no such position. */
    Position locate(StartPoint place, Position checkpoint);

    /**
     * Opens the log after a position.
     *
     * @param tables those that it must tell of, each with its excluded fields. It may tell of others too
     */
    ChangeStream read(Position from, Map<TableId, List<String>> tables);

    @Override
    void close();
}
