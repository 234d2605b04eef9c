package io.nificdc.connectors.postgresql.catalog;

import static java.util.stream.Collectors.toMap;

import io.nificdc.api.model.Column;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.model.TableSchema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The facts about a table that show whether and how it has changed. This record is part of the stored format.
 *
 * @param lastNumber the highest number that any column has had
 * @param key the numbers of the key's columns
 * @param keyGuard the constraint or index that keeps the key unique. Between two guards, rows may have shared a key
 * @param wholeOldRows whether the log has all old values of an update or a delete, if it has any of those
 * @param partitions the partitions at every level
 * @param marks texts that identify the table's membership in the publication, and its partitions. If one disappears,
 *     the log may lack changes
 * @param bounds the bounds of the partitions. Format 1 lacks them, and a table without any must keep the JSON, and so
 *     the fingerprint, that it had there
 */
public record DeclaredTable(
        long id,
        boolean partitioned,
        List<DeclaredColumn> columns,
        int lastNumber,
        List<Integer> key,
        long keyGuard,
        boolean wholeOldRows,
        Storage storage,
        List<Long> partitions,
        List<String> marks,
        List<Partition> bounds) {
    private static final String PARTITION_MARK = "partition ";

    /**
     * Where a relation is stored. Any rewrite changes the file, and a rewrite by ALTER TABLE also changes the TOAST
     * table, if there is one.
     */
    public record Storage(long file, long toastTable) {}

    /** The transaction that made a relation a partition, and the partition's file. Both are stored in one mark. */
    public record Attachment(long transaction, long file) {}

    static String markOf(Relation partition) {
        return PARTITION_MARK + partition.id() + " " + partition.attachment() + " "
                + partition.storage().file();
    }

    /** Returns the attachment of each partition, by the partition's OID. */
    public Map<Long, Attachment> attachments() {
        return marks.stream()
                .filter(mark -> mark.startsWith(PARTITION_MARK))
                .map(mark -> mark.split(" "))
                .collect(toMap(
                        words -> Long.parseLong(words[1]),
                        words -> new Attachment(Long.parseLong(words[2]), Long.parseLong(words[3]))));
    }

    public List<String> publicationMarks() {
        return marks.stream().filter(mark -> !mark.startsWith(PARTITION_MARK)).toList();
    }

    public static DeclaredTable of(SourceTableSchema declaration) {
        try {
            return DeclaredTableCodecs.DECLARED_TABLE.fromJson(declaration.details());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public SourceTableSchema sourceSchema() {
        return new SourceTableSchema(
                schema(),
                !key.isEmpty(),
                DeclaredTableCodecs.DECLARED_TABLE.toJson(this),
                EnumSet.of(SourceTableSchema.Trait.DELETES_BY_KEY_ALONE, SourceTableSchema.Trait.UNLOGGED_DDL),
                columns.stream()
                        .filter(DeclaredColumn::computed)
                        .map(DeclaredColumn::name)
                        .toList());
    }

    public TableSchema schema() {
        return new TableSchema(
                columns.stream()
                        .map(column ->
                                new Column(column.name(), column.mapping().type(), key.contains(column.number())))
                        .toList(),
                columns.stream().anyMatch(DeclaredColumn::toastable));
    }

    public Optional<DeclaredColumn> column(int number) {
        return columns.stream().filter(column -> column.number() == number).findAny();
    }

    public Optional<DeclaredColumn> column(String name) {
        return columns.stream().filter(column -> column.name().equals(name)).findAny();
    }

    public List<DeclaredColumn> logged() {
        return columns.stream().filter(column -> !column.computed()).toList();
    }

    public DeclaredTable with(List<DeclaredColumn> others) {
        return new DeclaredTable(
                id,
                partitioned,
                others,
                Math.max(lastNumber, others.isEmpty() ? 0 : others.getLast().number()),
                key,
                keyGuard,
                wholeOldRows,
                storage,
                partitions,
                marks,
                bounds);
    }
}
