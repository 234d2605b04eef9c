package io.nificdc.api.destination;

import io.nificdc.api.error.TableException;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.KnownDefects;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.ValueRange;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Where the copy is kept. Thread-safe, and every method is safe to repeat. Passing trouble is an
 * {@link UnavailableException}; trouble with one table is a {@link TableException}.
 */
public interface Destination extends ReplicatedTables, AutoCloseable {
    /** Where the data goes, for provenance. Holds no secret. */
    String uri();

    /** Checks that the destination can be written. Reports faults rather than throwing them. */
    List<CheckResult> check();

    /** Which values its types hold. It takes no query. */
    ValueRange valueRange();

    /** True if it is plain, without a query, that the destination is no longer there. */
    boolean hasVanished();

    /** Reads the control tables. Empty if there are none yet. */
    Optional<ControlState> catalog();

    /** Whether every table that the control tables speak of has been dropped, so that nobody can miss them. */
    boolean isAbandoned();

    /** Creates the control tables for an installation unless they exist, or takes them over if they are abandoned. */
    void install(String installation);

    /** Records a generation and creates its journal, and for a snapshot its load table. Refuses a table that is somebody else's. */
    void prepare(Generation generation, ReplicationSpec definition);

    /** Gives an installation's tables to another, unless somebody has been quicker. The earlier one can merge no more. */
    void takeOver(String earlier, String installation);

    /** Stores the rules for {@link #storedRules}, unless another installation has taken over. */
    void storeRules(String installation, String json);

    /** Erases what it can of a purge in a short time, and returns whether that was all. It leaves what a journal still feeds. */
    boolean purge(PurgeRequest purge);

    /** How a table's columns differ from a definition's, in words. Empty if there is no such table. Changes nothing. */
    Optional<List<String>> compare(Generation generation, ReplicationSpec definition);

    /** Makes a table that another connector has left ours to write, if there is one. */
    void own(Generation generation, ReplicationSpec definition);

    /** Prepares a generation that has no snapshot: its table is taken as it is, or else created empty. */
    void adopt(Generation generation, ReplicationSpec definition);

    /** Prepares a generation that goes on with the table as it is. With a watermark, that counts as current up to there. */
    void renew(Generation generation, ReplicationSpec definition, OptionalLong watermark);

    /** Keeps a copy of a destination table, if there is one, under a name with this time in it. */
    void archive(Generation generation, Instant time);

    /** What a generation was prepared with. */
    ReplicationSpec definition(Generation generation);

    /**
     * Sends rows to be stored. After an exception some may be, which a repeat makes harmless. A batch that cannot be read
     * is an {@link UncheckedIOException}, and none of it is stored.
     */
    PendingWrite append(StagingTable table, Batch batch);

    /**
     * Applies a merge in one transaction. Empty means refused: another merge came first. After an
     * {@link UnavailableException} the outcome is unknown, and the catalog tells.
     */
    Optional<List<Merge.Result>> apply(Merge merge);

    /** Writes to the status view, unless another installation has taken over. */
    void report(StatusUpdate status);

    /** What the last {@link #report} of each table said to be wrong with its copy, if anything. */
    Map<TableId, KnownDefects> damage();

    /** Begins a look at what a start would do. It changes nothing. */
    Rehearsal rehearse();

    interface Rehearsal {
        /** The statements that a table would begin with, and in comments what else would happen. Throws {@link TableException} if its name is taken, be it by one asked about before. */
        List<String> statements(TableId table, ReplicationSpec definition, boolean adopted);
    }

    /** Called after each merge, when the next is furthest off: the time for upkeep that would hold one up. */
    void tidy();

    /** Drops the load table of a published generation. */
    void dropLoadTable(Generation generation);

    /** Drops the load table and journal of a generation and forgets it. The destination table stays. */
    void retire(Generation generation);

    @Override
    void close();
}
