package io.nificdc.engine.privacy;

import io.nificdc.api.destination.ReplicatedTables;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.StoredColumns;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.SourceCatalog;
import io.nificdc.engine.rules.Filter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Caches what the source and the destination say about tables, for checking filters. A table that waits is checked
 * again and again, and each query may wake a warehouse.
 */
public final class TableLookups {
    private final SourceCatalog catalog;
    private final ReplicatedTables copies;
    private final Map<TableId, StoredColumns> stored = new HashMap<>();
    private final Map<TableId, List<String>> columns = new HashMap<>();
    private final Map<TableId, List<String>> fields = new HashMap<>();
    private @Nullable Map<TableId, Integer> owned;
    private long mergesSeen;

    public TableLookups(SourceCatalog catalog, ReplicatedTables copies) {
        this.catalog = catalog;
        this.copies = copies;
    }

    /** Clears the source's answers, so that it is queried again. */
    public void forgetSource() {
        columns.clear();
        fields.clear();
    }

    /** Clears the list of the destination's tables if there has been a merge since it was fetched. */
    public void noteMerges(long merges) {
        owned = merges == mergesSeen ? owned : null;
        mergesSeen = merges;
    }

    void noteColumns(TableId table, List<String> present) {
        columns.put(table, present);
    }

    Set<TableId> existing() {
        return Set.copyOf(catalog.tables());
    }

    /** See {@link ReplicatedTables#ownedTables}. */
    Map<TableId, Integer> owned() {
        owned = owned == null ? copies.ownedTables() : owned;
        return owned;
    }

    boolean isCopied(TableId table) {
        return owned().getOrDefault(table, 0) > 0;
    }

    /**
     * Returns the columns of a table's copy. A copy that the destination refuses to describe counts as empty here, and
     * the purge reports the refusal.
     */
    StoredColumns stored(TableId table) {
        return !owned().containsKey(table)
                ? StoredColumns.NONE
                : stored.computeIfAbsent(
                        table, unused -> orElse(() -> copies.storedColumns(table), StoredColumns.NONE));
    }

    /**
     * Returns a table's columns, or the paths in a sample of its documents. A table that cannot be described has none,
     * and the error is reported when it tries to start.
     */
    List<String> names(TableId table, Filter.Kind kind) {
        return switch (kind) {
            case COLUMN ->
                columns.computeIfAbsent(
                        table,
                        unused -> orElse(
                                () -> catalog.describe(table)
                                        .sourceSchema()
                                        .schema()
                                        .names(),
                                List.of()));
            case FIELD ->
                fields.computeIfAbsent(
                        table, unused -> orElse(() -> catalog.describe(table).sampleFields(), List.of()));
        };
    }

    private static <T> T orElse(Supplier<T> question, T otherwise) {
        try {
            return question.get();
        } catch (TableException reportedElsewhere) {
            return otherwise;
        }
    }
}
