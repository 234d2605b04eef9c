package io.nificdc.core.destination;

import io.nificdc.core.model.Check;
import io.nificdc.core.model.Definition;
import io.nificdc.core.model.Generation;
import io.nificdc.core.model.TableException;
import io.nificdc.core.model.UnavailableException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;

/**
 * Where the copy is kept. Thread-safe, and every method is safe to repeat. Passing trouble is an
 * {@link UnavailableException}; trouble with one table is a {@link TableException}.
 */
public interface Destination extends AutoCloseable {
    /** Where the data goes, for provenance. Holds no secret. */
    String uri();

    /** Checks that the destination can be written. Reports faults rather than throwing them. */
    List<Check> check();

    /** True if it is plain, without a query, that the destination is no longer there. */
    boolean hasVanished();

    /** Reads the control tables. Empty if there are none yet. */
    Optional<Catalog> catalog();

    /** Whether every table that the control tables speak of has been dropped, so that nobody can miss them. */
    boolean isAbandoned();

    /** Creates the control tables for an installation unless they exist, or takes them over if they are abandoned. */
    void install(String installation);

    /** Records a generation and creates its journal, and for a snapshot its load table. Refuses a table that is somebody else's. */
    void prepare(Generation generation, Definition definition);

    /** What a generation was prepared with. */
    Definition definition(Generation generation);

    /**
     * Sends rows to be stored. After an exception some may be, which a repeat makes harmless. A batch that cannot be read
     * is an {@link UncheckedIOException}, and none of it is stored.
     */
    Receipt append(StagingTable table, Batch batch);

    /**
     * Applies a merge in one transaction. Empty means refused: another merge came first. After an
     * {@link UnavailableException} the outcome is unknown, and the catalog tells.
     */
    Optional<List<Merge.Result>> apply(Merge merge);

    /** Drops the load table of a published generation. */
    void dropLoadTable(Generation generation);

    /** Drops the load table and journal of a generation and forgets it. The destination table stays. */
    void retire(Generation generation);

    @Override
    void close();
}
