package io.nificdc.connectors.postgresql.stream;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.nificdc.api.model.RowRange;
import io.nificdc.api.model.SuspectedDrift;
import io.nificdc.connectors.postgresql.catalog.CatalogTable;
import io.nificdc.connectors.postgresql.catalog.DeclaredTable;
import io.nificdc.connectors.postgresql.catalog.Partition;
import io.nificdc.connectors.postgresql.catalog.Relation;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds the partitions that were attached, detached or given a new file between the definition that the destination
 * knows and the one in the catalog.
 */
final class PartitionDiff {
    private final DeclaredTable was;
    private final CatalogTable present;
    private final Map<Long, DeclaredTable.Attachment> before;
    private final Map<Long, DeclaredTable.Attachment> current;
    private final Map<Long, Long> parents;

    PartitionDiff(DeclaredTable was, CatalogTable present) {
        this.was = was;
        this.present = present;
        this.before = was.attachments();
        this.current = present.declared().attachments();
        this.parents = present.relations().stream().collect(toMap(Relation::id, Relation::parent));
    }

    /** Returns whether a relation has been part of the table all along. */
    private boolean hasStayed(long relation) {
        DeclaredTable.Attachment then = before.get(relation);
        DeclaredTable.Attachment now = current.get(relation);
        return relation == was.id()
                || (then != null
                        && now != null
                        && then.transaction() == now.transaction()
                        && hasStayed(requireNonNull(parents.get(relation))));
    }

    /** Returns whether the log has all rows of a relation as rows of the table, and no others. */
    private boolean isLogged(long relation) {
        return hasStayed(relation)
                || (present.loggedSinceCreation().contains(relation)
                        && isLogged(requireNonNull(parents.get(relation))));
    }

    /** Returns the partitions that have left the table, even if only for a while. */
    List<Long> detached() {
        return was.partitions().stream().filter(id -> !hasStayed(id)).toList();
    }

    /** Returns the partitions that may have been attached with rows. */
    List<Relation> attached() {
        return present.relations().stream()
                .filter(relation -> relation.holdsRows() && !isLogged(relation.id()))
                .toList();
    }

    /** Returns the partitions that have been truncated or rewritten. */
    List<Long> withNewFiles() {
        return was.partitions().stream()
                .filter(id -> hasStayed(id)
                        && requireNonNull(before.get(id)).file()
                                != requireNonNull(current.get(id)).file())
                .toList();
    }

    /** Returns the publication marks that belonged only to detached partitions. */
    Set<String> marksOfDetached() {
        Set<String> marks = new HashSet<>();
        was.bounds().stream().filter(part -> !hasStayed(part.id())).forEach(part -> marks.addAll(part.marks()));
        was.bounds().stream()
                .filter(part -> hasStayed(part.id()))
                .forEach(part -> part.marks().forEach(marks::remove));
        return marks;
    }

    /** Returns suspected drift that is limited to the rows of one relation of a table. */
    static SuspectedDrift driftBecause(DeclaredTable table, long relation, String reason) {
        List<RowRange> ranges = table.bounds().stream()
                .filter(part -> part.id() == relation)
                .findAny()
                .map(Partition::ranges)
                .orElse(List.of());
        return SuspectedDrift.missedChanges(reason).within(ranges);
    }
}
