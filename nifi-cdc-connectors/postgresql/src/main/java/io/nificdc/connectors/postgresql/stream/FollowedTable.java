package io.nificdc.connectors.postgresql.stream;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.nificdc.api.model.SuspectedDrift;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.ChangeSink;
import io.nificdc.api.source.Ddl;
import io.nificdc.connectors.postgresql.catalog.CatalogTable;
import io.nificdc.connectors.postgresql.catalog.DeclaredColumn;
import io.nificdc.connectors.postgresql.catalog.DeclaredTable;
import io.nificdc.connectors.postgresql.catalog.Relation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table of the stream. It holds the definition that the destination knows and the one in the catalog, which the
 * log may not have reached yet, and reports the difference as DDL.
 */
final class FollowedTable {
    final TableId id;

    /** The definition that the destination knows, or null while the table's changes are not wanted. */
    private @Nullable DeclaredTable declared;

    private @Nullable CatalogTable present;

    /**
     * The offset by which everything that the catalog shows has happened, or 0 if the destination knows it already.
     */
    private long settledAt;

    /**
     * Partitions whose changes up to {@link #settledAt} may have been made outside the table. A comparison brings
     * their rows.
     */
    private Set<Long> attached = Set.of();

    /** The OIDs of the table and its partitions at the last poll. */
    private Set<Long> members = Set.of();

    /** The last transaction in the log that has truncated each relation, which may explain its new file. */
    private final Map<Long, Integer> truncatedBy = new HashMap<>();

    /** The enum labels in the last decoded change that the catalog did not show. */
    private final Map<DeclaredColumn, String> unknownLabels = new HashMap<>();

    FollowedTable(TableId id) {
        this.id = id;
    }

    @Nullable
    DeclaredTable declared() {
        return declared;
    }

    Optional<CatalogTable> present() {
        return Optional.ofNullable(present);
    }

    /** Returns the OIDs under which the log may have the table's rows. */
    Stream<Long> relations() {
        return Stream.concat(Stream.ofNullable(declared), present().map(CatalogTable::declared).stream())
                .flatMap(table -> Stream.concat(Stream.of(table.id()), table.partitions().stream()));
    }

    /** Returns whether a change to one of the {@link #relations} is a change to this table. */
    boolean ownsChange(long relation, long offset) {
        return present == null || (members.contains(relation) && (isSettledAt(offset) || !attached.contains(relation)));
    }

    /** Returns whether the stream may be at an offset where no index kept the table's key unique. */
    boolean isBetweenKeyGuards() {
        return settledAt != 0
                && declared != null
                && present != null
                && new SchemaDiff(declared, present).hasNewKeyGuard();
    }

    boolean isSettledAt(long offset) {
        return settledAt == 0 || offset > settledAt;
    }

    /**
     * Takes the table's definition from a new poll. A change that needs a new snapshot is reported at once, wherever
     * the stream is.
     */
    void applyCatalog(@Nullable CatalogTable current, ChangeSink sink, CatalogProbe probe) {
        DeclaredTable seen = present().map(CatalogTable::declared).orElse(null);
        present = current;
        declared = storedDeclaration(sink);
        DeclaredTable was = declared == null ? seen : declared;
        if (declared != null && seen != null && current != null && !seen.equals(declared)) {
            handleUndoneChanges(new SchemaDiff(seen, current), sink, probe);
        }
        settledAt = 0;
        attached = Set.of();
        members = current == null
                ? Set.of()
                : current.relations().stream().map(Relation::id).collect(toSet());
        if (was == null || (current != null && was.equals(current.declared()) && current.obstacle() == null)) {
            return;
        }
        if (current == null) {
            if (probe.exists(was.id())) {
                reportDdl(sink, probe.logEnd(), new Ddl.Replace("it was renamed"));
            } else {

                settledAt = probe.logEnd();
            }
        } else if (declared == null) {
            if (!was.equals(current.declared())) {
                reportDdl(sink, probe.logEnd(), new Ddl.Harmless());
            }
        } else {
            SchemaDiff diff = new SchemaDiff(was, current);
            Optional<String> reason = diff.needsSnapshot()
                    .or(() -> Optional.of(SchemaDiff.REWRITTEN)
                            .filter(why -> probe.hasRowsOf(current, diff.possibleRewrites())));
            if (reason.isPresent()) {
                reportDdl(sink, probe.logEnd(), new Ddl.Replace(reason.get()));
            } else {
                settledAt = probe.logEnd();
                suspectUnloggedChanges(diff, sink, probe);
            }
        }
    }

    /**
     * Handles a change that was undone before the destination knew of it. Rows may have been copied under an enum
     * label, or from a partition, that the last poll showed and that has now gone.
     */
    private void handleUndoneChanges(SchemaDiff sinceLastPoll, ChangeSink sink, CatalogProbe probe) {
        sinceLastPoll.needsSnapshot().ifPresent(reason -> reportDdl(sink, probe.logEnd(), new Ddl.Replace(reason)));
        suspectDetached(sinceLastPoll, probe.logEnd(), sink);
    }

    private void suspectDetached(SchemaDiff diff, long offset, ChangeSink sink) {
        for (long partition : diff.partitions().detached()) {
            suspectDrift(
                    sink,
                    offset,
                    PartitionDiff.driftBecause(diff.was(), partition, "a partition was detached or dropped")
                            .ofTruncation());
        }
    }

    private void suspectUnloggedChanges(SchemaDiff diff, ChangeSink sink, CatalogProbe probe) {
        List<Relation> arrived = diff.partitions().attached();
        attached = arrived.stream().map(Relation::id).collect(toSet());
        suspectDetached(diff, settledAt, sink);
        for (Relation partition : arrived) {
            // A partition that is no longer in its first file may have had rows in the log, and been truncated since.
            if (partition.storage().file() != partition.id() || probe.hasRows(partition.id())) {
                suspectDrift(
                        sink,
                        settledAt,
                        PartitionDiff.driftBecause(
                                diff.present().declared(), partition.id(), "a partition was attached with rows"));
            }
        }
        if (!diff.possibleRewrites().isEmpty()) {
            suspectDrift(sink, settledAt, SuspectedDrift.missedChanges(SchemaDiff.REWRITTEN));
        }
        if (diff.hasNewInnerLabels()) {
            suspectDrift(sink, settledAt, SuspectedDrift.missedChanges("a new enum label may have been renamed"));
        }
    }

    /**
     * Reports drift for new files that no TRUNCATE explains, which is known only once the stream has caught up with
     * the catalog.
     */
    private void suspectNewFiles(SchemaDiff diff, long offset, ChangeSink sink) {
        for (long relation : diff.refilled()) {
            Integer truncation = truncatedBy.get(relation);
            if (truncation == null || !diff.isExplainedBy(relation, truncation)) {
                suspectDrift(
                        sink,
                        offset,
                        PartitionDiff.driftBecause(
                                diff.present().declared(),
                                relation,
                                "it, or a partition, has a new file whose rows are not in the log"));
            }
        }
    }

    /**
     * Takes those of the table's relations that one TRUNCATE names, and returns whether it emptied the whole table.
     */
    boolean truncate(Set<Long> relations, int transaction, long offset, ChangeSink sink) {
        DeclaredTable known = present == null ? requireNonNull(declared) : present.declared();
        List<Long> leaves = present == null
                ? known.partitions()
                : present.relations().stream()
                        .filter(Relation::holdsRows)
                        .map(Relation::id)
                        .toList();
        boolean whole = relations.contains(known.id()) || relations.containsAll(leaves);
        if (settledAt != 0) {
            (whole ? members : relations).forEach(relation -> truncatedBy.put(relation, transaction));
        }
        if (!whole && sink.wants(id, offset)) {
            relations.forEach(partition -> suspectDrift(
                    sink,
                    offset,
                    PartitionDiff.driftBecause(known, partition, "a partition was truncated")
                            .ofTruncation()));
        }
        return whole;
    }

    /** Checks the partition that the log names for rows that are published under the root table. */
    void notePartition(long partition, long offset, ChangeSink sink) {
        if (present != null && relations().noneMatch(known -> known == partition)) {
            suspectDrift(sink, offset, SuspectedDrift.missedChanges("a partition has come and gone"));
        }
    }

    boolean isEnum(DeclaredColumn column) {
        return present != null && present.labels().containsKey(column.mapping().base());
    }

    /** Records an enum value from the log if the catalog does not show that label. */
    void noteLabel(DeclaredColumn column, @Nullable String label) {
        if (label != null && !hasLabel(column, label)) {
            unknownLabels.put(column, label);
        }
    }

    boolean hasUnknownLabels() {
        return !unknownLabels.isEmpty();
    }

    /**
     * Checks the recorded labels, and must be called after a poll that saw the change. A label that the catalog still
     * lacks was added and renamed between two polls.
     */
    void checkLabels(long offset, ChangeSink sink) {
        unknownLabels.forEach((column, label) -> {
            if (!hasLabel(column, label)) {
                sink.reload(
                        id::equals,
                        offset,
                        "column " + column.name() + " has a type whose labels or members have changed");
            }
        });
        unknownLabels.clear();
    }

    private boolean hasLabel(DeclaredColumn column, String label) {
        Set<String> labels =
                present == null ? null : present.labels().get(column.mapping().base());
        return labels == null || labels.contains(label);
    }

    private void suspectDrift(ChangeSink sink, long offset, SuspectedDrift drift) {
        sink.compare(id::equals, offset, drift);
    }

    private @Nullable DeclaredTable storedDeclaration(ChangeSink sink) {
        return sink.expectedSchema(
                        id,
                        present().map(table -> table.declared().sourceSchema()).orElse(null))
                .map(DeclaredTable::of)
                .orElse(null);
    }

    private void reportDdl(ChangeSink sink, long offset, Ddl ddl) {
        sink.ddl(id::equals, offset, ddl);
    }

    /** Reports the pending DDL once the stream's last commit has moved past it. */
    void reach(long offset, ChangeSink sink) {
        if (settledAt != 0 && offset > settledAt) {
            settledAt = 0;
            if (present == null) {
                reportDdl(sink, offset, new Ddl.Drop());
            } else {

                if (declared != null) {
                    suspectNewFiles(new SchemaDiff(declared, present), offset, sink);
                }
                alter(present.declared(), offset, offset + 1, sink);
            }
            truncatedBy.clear();
        }
    }

    /** Returns the table as it was when the log had this Relation message, or empty if that cannot be determined. */
    Optional<DeclaredTable> at(RelationMessage description) {
        DeclaredTable was = requireNonNull(declared);
        return settledAt == 0 || present == null
                ? Optional.of(was).filter(description::fits)
                : new SchemaDiff(was, present).at(description);
    }

    /**
     * Alters the destination table at the stream's last commit. If the engine cannot do that, the table gets a new
     * snapshot from a later offset.
     */
    void alter(DeclaredTable next, long lastCommit, long later, ChangeSink sink) {
        if (declared != null && !declared.equals(next)) {
            reportDdl(sink, lastCommit, new SchemaDiff(declared, requireNonNull(present)).alterTo(next));
            declared = storedDeclaration(sink);
            if (declared != null && !declared.equals(next)) {
                sink.reload(id::equals, later, "it was altered just where its log begins");
            }
        }
    }
}
