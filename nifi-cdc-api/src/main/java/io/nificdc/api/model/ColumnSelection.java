package io.nificdc.api.model;

import java.text.Normalizer;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a table's column rule has made of a table. It lives in the state and follows the table through DDL.
 *
 * @param rule the fingerprint of the table's filters, or 0 for none
 * @param key the logical key, or empty for the table's own
 * @param columns all of the table's, in order, if any is excluded
 * @param excluded each column that is not copied, with the names for which it was kept out
 * @param excludedFields the paths inside documents that are not copied
 * @param namedKey the logical key as the setting names it
 * @param formerlyExcluded names that excluded columns have had. A column that takes one is excluded too
 * @param letIn the columns and paths that the user has named in order to have them copied
 * @param textColumns those that have had a value out of range, each with its kind. They are text while they have that kind
 */
public record ColumnSelection(
        long rule,
        List<String> key,
        List<String> columns,
        Map<String, List<String>> excluded,
        List<String> excludedFields,
        List<String> warnings,
        List<String> namedKey,
        List<String> formerlyExcluded,
        List<String> letIn,
        Map<String, ColumnType.Kind> textColumns) {
    public static final ColumnSelection ALL = new ColumnSelection(
            0, List.of(), List.of(), Map.of(), List.of(), List.of(), List.of(), List.of(), List.of(), Map.of());

    /** In place of a rule's fingerprint, it has the choice made again. */
    private static final long OUTDATED = -1;

    /** Whether two names of columns are equal but for letter case, or for the two ways to type an accented letter. */
    public static boolean isSame(String name, String other) {
        return folded(name).equalsIgnoreCase(folded(other));
    }

    /** A destination may put names in upper case, which turns ß into SS. */
    private static String folded(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC).toUpperCase(Locale.ROOT);
    }

    public static boolean isAmong(String column, Collection<String> names) {
        return names.stream().anyMatch(name -> isSame(name, column));
    }

    /** The copied columns, and the key that merges go by. */
    public TableSchema project(TableSchema source) {
        List<String> usedKey = !key.isEmpty()
                ? key
                : source.keyNames().stream().anyMatch(excluded::containsKey) ? List.of() : source.keyNames();
        return new TableSchema(
                source.columns().stream()
                        .filter(column -> !excluded.containsKey(column.name()))
                        .map(column -> new Column(
                                column.name(),
                                isText(column) ? ColumnType.TEXT : column.type(),
                                usedKey.contains(column.name())))
                        .toList(),
                source.sparse() && !usedKey.isEmpty());
    }

    private boolean isText(Column ofSource) {
        return textColumns.get(ofSource.name()) == ofSource.type().kind();
    }

    public ColumnSelection plusText(Map<String, ColumnType.Kind> more) {
        Map<String, ColumnType.Kind> all = new TreeMap<>(textColumns);
        all.putAll(more);
        return withText(all);
    }

    /** Forgets the text columns that a table no longer copies, or that have another kind now. */
    public ColumnSelection withTextAmong(List<Column> ofSource) {
        Map<String, ColumnType.Kind> left = new TreeMap<>();
        ofSource.stream()
                .filter(column -> isText(column) && !excluded.containsKey(column.name()))
                .forEach(column -> left.put(column.name(), column.type().kind()));
        return withText(left);
    }

    public ColumnSelection withoutText() {
        return withText(Map.of());
    }

    private ColumnSelection withText(Map<String, ColumnType.Kind> text) {
        return new ColumnSelection(
                rule, key, columns, excluded, excludedFields, warnings, namedKey, formerlyExcluded, letIn, text);
    }

    /** The paths that the source is to leave out. MongoDB refuses one that lies inside another. */
    public static List<String> outermost(List<String> paths) {
        return paths.stream()
                .filter(path -> paths.stream().noneMatch(outer -> path.startsWith(outer + ".")))
                .toList();
    }

    public List<String> outermostFields() {
        return outermost(excludedFields);
    }

    /** Every name under which a column has been kept out, in order. */
    public Stream<String> rememberedColumns() {
        return everExcluded().distinct().sorted();
    }

    private Stream<String> everExcluded() {
        return Stream.of(
                        excluded.keySet().stream(),
                        excluded.values().stream().flatMap(List::stream),
                        formerlyExcluded.stream())
                .flatMap(names -> names);
    }

    public boolean remembers(String column) {
        return everExcluded().anyMatch(name -> isSame(name, column));
    }

    public boolean remembersAnything() {
        return !(excluded.isEmpty() && formerlyExcluded.isEmpty() && excludedFields.isEmpty() && letIn.isEmpty());
    }

    /** Remembers more columns and paths as kept out. If any is new, the choice has to be made again. */
    public ColumnSelection remembering(Collection<String> moreColumns, Collection<String> moreFields) {
        return moreColumns.stream().allMatch(this::remembers) && excludedFields.containsAll(moreFields)
                ? this
                : new ColumnSelection(
                        OUTDATED,
                        key,
                        columns,
                        excluded,
                        union(excludedFields.stream(), moreFields.stream()),
                        warnings,
                        namedKey,
                        union(formerlyExcluded.stream(), moreColumns.stream().filter(name -> !remembers(name))),
                        letIn,
                        textColumns);
    }

    /** The same, to be made again. */
    public ColumnSelection outdated() {
        return new ColumnSelection(
                OUTDATED,
                key,
                columns,
                excluded,
                excludedFields,
                warnings,
                namedKey,
                formerlyExcluded,
                letIn,
                textColumns);
    }

    private static List<String> union(Stream<String> one, Stream<String> other) {
        return Stream.concat(one, other).distinct().sorted().toList();
    }

    /** Gives each excluded column the name that it had before some DDL too, since the copy may hold it under that. */
    public ColumnSelection withFormerNames(ColumnLineage ddl) {
        Map<String, List<String>> all = new TreeMap<>(excluded);
        all.replaceAll((column, names) -> Stream.concat(
                        names.stream(), Stream.ofNullable(ddl.formerNames().get(column)))
                .filter(name -> names.contains(name) || names.equals(List.of(column)))
                .distinct()
                .toList());
        return new ColumnSelection(
                rule, key, columns, all, excludedFields, warnings, namedKey, formerlyExcluded, letIn, textColumns);
    }

    public ColumnSelection after(ColumnLineage ddl) {
        Map<String, List<String>> renamed = new TreeMap<>();
        excluded.forEach((name, causes) -> ddl.presentName(name).ifPresent(present -> renamed.put(present, causes)));
        Map<String, ColumnType.Kind> text = new TreeMap<>();
        textColumns.forEach((name, kind) -> ddl.presentName(name).ifPresent(present -> text.put(present, kind)));
        return new ColumnSelection(
                rule,
                key.stream().map(name -> ddl.presentName(name).orElse(name)).toList(),
                ddl.names(),
                renamed,
                excludedFields,
                warnings,
                namedKey,
                rememberedColumns().filter(name -> !renamed.containsKey(name)).toList(),
                letIn,
                text);
    }
}
