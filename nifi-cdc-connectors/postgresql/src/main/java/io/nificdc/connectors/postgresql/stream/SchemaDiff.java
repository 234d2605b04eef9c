package io.nificdc.connectors.postgresql.stream;

import static java.util.stream.Collectors.toSet;

import io.nificdc.api.source.Ddl;
import io.nificdc.connectors.postgresql.catalog.CatalogTable;
import io.nificdc.connectors.postgresql.catalog.DeclaredColumn;
import io.nificdc.connectors.postgresql.catalog.DeclaredTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * How a table has changed between the definition that the destination knows and the one in the catalog. The stream may
 * be anywhere between the two.
 */
record SchemaDiff(DeclaredTable was, CatalogTable present) {
    static final String REWRITTEN = "ALTER TABLE may have rewritten its values";

    private DeclaredTable is() {
        return present.declared();
    }

    /** Returns why the table needs a new snapshot, or empty if it does not. */
    Optional<String> needsSnapshot() {
        DeclaredTable is = is();
        if (present.obstacle() != null) {
            return Optional.of(present.obstacle());
        }
        if (is.id() != was.id()) {
            return Optional.of("another table has its name now");
        }
        Set<String> marks = new HashSet<>(is.publicationMarks());
        marks.addAll(partitions().marksOfDetached());
        if (!marks.containsAll(was.publicationMarks())) {
            return Optional.of("the publication has changed, so the log may lack some of its changes");
        }
        if (!is.key().equals(was.key())
                || (hasNewKeyGuard() && !logShowsKey())
                || (was.wholeOldRows() && !is.wholeOldRows())) {
            return Optional.of("its key or its replica identity has changed");
        }
        if (hasNewFiles()
                && is.columns().stream()
                        .anyMatch(column -> was.column(column.number()).isEmpty())) {
            return Optional.of(REWRITTEN);
        }
        return is.columns().stream()
                .flatMap(column -> was
                        .column(column.number())
                        .flatMap(old -> whyDifferent(old, column))
                        .map(why -> "column " + column.name() + " " + why)
                        .stream())
                .findFirst();
    }

    PartitionDiff partitions() {
        return new PartitionDiff(was, present);
    }

    /**
     * Returns whether another index guards the key, as after REINDEX CONCURRENTLY. Between two guards, rows may also
     * have shared a key.
     */
    boolean hasNewKeyGuard() {
        return is().keyGuard() != was.keyGuard();
    }

    /**
     * Returns whether the log would reveal a duplicate key. Rows that shared a key must have been changed before the
     * new guard was created, and so under another replica identity, which the log then shows.
     */
    private boolean logShowsKey() {
        return !was.partitioned() && !was.wholeOldRows() && !is().wholeOldRows();
    }

    private static Optional<String> whyDifferent(DeclaredColumn old, DeclaredColumn column) {
        if (old.mapping().base() != column.mapping().base()) {
            return Optional.of("has another type");
        }
        if (old.expression() != column.expression()) {
            return Optional.of("is generated in another way");
        }
        return Optional.of("has a type whose labels or members have changed")
                .filter(why -> !column.marks().containsAll(old.marks()));
    }

    private boolean hasNewFiles() {
        return is().storage().file() != was.storage().file()
                || !partitions().withNewFiles().isEmpty();
    }

    /**
     * TRUNCATE, VACUUM FULL and CLUSTER also give a table a new file, but unlike ALTER TABLE they keep its TOAST
     * table.
     */
    private boolean keepsToastTable() {
        return was.storage().toastTable() != 0
                && is().storage().toastTable() == was.storage().toastTable();
    }

    /**
     * Returns the transactions that have altered a column and may have rewritten its values. After a rewrite, the rows
     * have such a transaction as their xmin.
     */
    List<Long> possibleRewrites() {
        return !hasNewFiles() || keepsToastTable()
                ? List.of()
                : is().columns().stream()
                        .filter(column -> was.column(column.number())
                                .filter(old -> old.version() != column.version())
                                .isPresent())
                        .map(DeclaredColumn::version)
                        .distinct()
                        .toList();
    }

    /**
     * Returns the relations whose new file may hold other rows than the old one. SET UNLOGGED followed by SET LOGGED
     * leaves no other trace.
     */
    List<Long> refilled() {
        return is().storage().file() == was.storage().file() || keepsToastTable() || present.staysLogged()
                ? partitions().withNewFiles()
                : List.of(was.id());
    }

    /**
     * Returns whether a TRUNCATE in the log is enough to explain a relation's new file. If SET UNLOGGED and SET LOGGED
     * had followed, the TRUNCATE would not be the relation's last change.
     */
    boolean isExplainedBy(long relation, int truncation) {
        return is().storage().toastTable() == was.storage().toastTable()
                && (keepsToastTable()
                        || present.staysLogged()
                        || present.relations().stream()
                                .anyMatch(now -> now.id() == relation && (int) now.version() == truncation));
    }

    /**
     * Returns whether an enum inside an array or another type has new labels, which may have had other names in the
     * log.
     */
    boolean hasNewInnerLabels() {
        return is().columns().stream()
                .anyMatch(column ->
                        !present.labels().containsKey(column.mapping().base())
                                && was.column(column.number())
                                        .filter(old -> !old.marks().containsAll(column.marks()))
                                        .isPresent());
    }

    /**
     * Returns the table with the columns that it had when the log had this Relation message, or empty if that is
     * ambiguous.
     */
    Optional<DeclaredTable> at(RelationMessage description) {
        Optional<List<DeclaredColumn>> logged = numbers(description.parts().size())
                .flatMap(numbers -> inTableOrder(description).flatMap(parts -> pair(numbers, parts)));
        return logged.map(columns -> isLike(columns, was)
                ? was
                : isLike(columns, is())
                        ? was.with(is().columns())
                        : was.with(Stream.concat(
                                        columns.stream(), was.columns().stream().filter(DeclaredColumn::computed))
                                .sorted(Comparator.comparingInt(DeclaredColumn::number))
                                .toList()));
    }

    /**
     * Infers the numbers of the logged columns from their count. Names prove nothing, because any column may have had
     * any name for a while. But columns are added only at the end, and a dropped one never comes back.
     */
    private Optional<List<Integer>> numbers(int count) {
        List<Integer> before = numbers(was.logged());
        List<Integer> kept =
                before.stream().filter(numbers(is().logged())::contains).toList();
        List<Integer> added = numbers(is().logged()).stream()
                .filter(number -> number > was.lastNumber())
                .toList();
        int createdColumns = is().lastNumber() - was.lastNumber();
        if (count == kept.size()) {
            return Optional.of(kept);
        }
        if (kept.equals(before) && createdColumns == added.size() && count > kept.size()) {
            return Optional.of(
                    Stream.concat(kept.stream(), added.stream()).limit(count).toList());
        }
        return Optional.of(before).filter(all -> createdColumns == 0);
    }

    private static List<Integer> numbers(List<DeclaredColumn> columns) {
        return columns.stream().map(DeclaredColumn::number).toList();
    }

    /**
     * Sorts a message's columns into the table's order. A partition may order its columns differently, so each name
     * must identify exactly one column.
     */
    private Optional<List<RelationMessage.Part>> inTableOrder(RelationMessage description) {
        if (!was.partitioned()) {
            return Optional.of(description.parts());
        }
        SortedMap<Integer, RelationMessage.Part> ordered = new TreeMap<>();
        for (RelationMessage.Part part : description.parts()) {
            Set<Integer> meanings = Stream.of(was, is())
                    .flatMap(table -> table.column(part.name()).stream())
                    .map(DeclaredColumn::number)
                    .collect(toSet());
            if (meanings.size() != 1 || ordered.put(meanings.iterator().next(), part) != null) {
                return Optional.empty();
            }
        }
        return Optional.of(List.copyOf(ordered.values()));
    }

    private Optional<List<DeclaredColumn>> pair(List<Integer> numbers, List<RelationMessage.Part> parts) {
        List<DeclaredColumn> columns = new ArrayList<>();
        for (int place = 0; numbers.size() == parts.size() && place < parts.size(); place++) {
            int number = numbers.get(place);
            RelationMessage.Part part = parts.get(place);
            Stream.of(was, is())
                    .flatMap(table -> table.column(number).stream())
                    .filter(part::hasTypeOf)
                    .findFirst()
                    .ifPresent(column -> columns.add(column.named(part.name())));
        }
        return columns.size() == parts.size() ? Optional.of(columns) : Optional.empty();
    }

    private static boolean isLike(List<DeclaredColumn> columns, DeclaredTable table) {
        Function<DeclaredColumn, List<Object>> visible =
                column -> List.of(column.number(), column.name(), column.typeId(), column.modifier());
        return columns.stream()
                .map(visible)
                .toList()
                .equals(table.logged().stream().map(visible).toList());
    }

    /** Returns the ALTER TABLE that leads from the definition that the destination knows to a later one. */
    Ddl.Alter alterTo(DeclaredTable next) {
        return new ColumnChanges(was, next, present.oldValues());
    }
}
