package io.nificdc.api.source;

import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.model.SuspectedDrift;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.ValueRange;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The tables of a source, as they are today. */
public interface SourceCatalog {
    List<TableId> tables();

    /** The table as it is now. Throws {@link TableException} if it cannot be copied. */
    SourceTable describe(TableId table);

    /** What to tell a user whose parameters select nothing. */
    String howToSelect();

    /** What may make a table's copy differ without the log telling. {@code logicalKey} is empty if its own key is used. */
    List<String> warnings(TableId table, List<String> logicalKey);

    /**
     * The selected tables whose copies would lack rows that lie outside them, each with the reason and the remedy. They may
     * include some that are not among {@link #tables}. It is asked again and again.
     */
    default Map<TableId, String> refusals(Predicate<TableId> selected) {
        return Map.of();
    }

    /** For Verify alone: what stands in the way of following these tables together, or for long. */
    default List<CheckResult> advise(Set<TableId> tables) {
        return List.of();
    }

    /** Asked once for each table that an earlier release has copied. Its declaration costs a query of the destination. */
    default Optional<Upgrade> upgrade(Supplier<SourceTableSchema> stored, ValueRange range) {
        return Optional.empty();
    }

    /**
     * What the upgrade from format 1 means for one table.
     *
     * @param sourceSchema the stored one, with what that format lacks
     * @param drift present if the earlier release may have copied wrong values
     */
    record Upgrade(SourceTableSchema sourceSchema, Optional<SuspectedDrift> drift) {}
}
