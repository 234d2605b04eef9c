package io.nificdc.core.source;

import io.nificdc.core.model.Check;
import io.nificdc.core.model.Position;
import io.nificdc.core.model.TableException;
import io.nificdc.core.model.TableId;
import io.nificdc.core.model.UnavailableException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A database whose tables are copied. Thread-safe. Connection trouble is an {@link UnavailableException}. It knows only its own offsets, not those of later timelines. */
public interface Source extends AutoCloseable {
    /** Where the data comes from, for provenance. Holds no secret. */
    String uri();

    /** Checks the login, its rights and the server's settings. Reports faults rather than throwing them. */
    List<Check> check();

    /** For Verify alone: what stands in the way of following these tables together, or for long. */
    default List<Check> advise(Set<TableId> tables) {
        return List.of();
    }

    List<TableId> tables();

    /** What to tell a user whose parameters select nothing. */
    String howToSelect();

    /** The table as it is now. Throws {@link TableException} if it cannot be copied. */
    SourceTable describe(TableId table);

    /** What may make a table's copy differ without the log telling. {@code logicalKey} is empty if its own key is used. */
    List<String> warnings(TableId table, List<String> logicalKey);

    /** The end of the log. Every change that a query has seen is at or before it. */
    Position now();

    /** Returns once new queries see every transaction that was in the log at the call. */
    void awaitVisible();

    /** Whether the log goes on after a position, here or on the server that has taken its place. */
    Continuity trace(Position from);

    /** Whether transactions that were read on another server lie after a position. Only a reader from there passes over them. */
    boolean hasRepeatsAfter(Position position);

    /** A position from which the log can be read. Throws {@link IllegalArgumentException}, with a message for the user, if there is none. */
    Position locate(Place place);

    /**
     * Opens the log after a position.
     *
     * @param tables those that it must tell of, each with its excluded fields. It may tell of others too
     */
    ChangeStream read(Position from, Map<TableId, List<String>> tables);

    @Override
    void close();
}
