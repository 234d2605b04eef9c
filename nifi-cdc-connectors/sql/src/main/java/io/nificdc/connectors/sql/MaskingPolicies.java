package io.nificdc.connectors.sql;

import io.nificdc.api.error.TableException;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.warehouse.ColumnTags;
import io.nificdc.connectors.sql.warehouse.ExistingColumn;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The masking policies and tags that users have put on a destination table's columns. */
final class MaskingPolicies {
    private record Protection(Map<String, ExistingColumn> columns, ColumnTags tags) {
        @Nullable
        String policy(String column) {
            return Optional.ofNullable(columns.get(column))
                    .map(ExistingColumn::maskingPolicy)
                    .orElse(null);
        }

        Set<String> tagsOf(String column) {
            return tags.byColumn().getOrDefault(column, Set.of());
        }
    }

    private final Session session;
    private final Warehouse warehouse;
    private final TableMapping mapping;
    private final String alterTable;
    private @Nullable Protection known;

    MaskingPolicies(Session session, Warehouse warehouse, TableMapping mapping, String alterTable) {
        this.session = session;
        this.warehouse = warehouse;
        this.mapping = mapping;
        this.alterTable = alterTable;
    }

    boolean protectsAny(List<String> columns) throws SQLException {
        Protection now = protection();
        return columns.stream()
                .anyMatch(column ->
                        now.policy(column) != null || !now.tagsOf(column).isEmpty());
    }

    /** Whether the connector may see masks in place of their values. */
    boolean mayMaskAny(List<String> columns) throws SQLException {
        return protectsAny(columns) || protection().tags.onTable();
    }

    /**
     * Gives an empty column the protection of the one that it takes over from, or holds the table. Tags are left to the
     * user, as a tag's policies may not cover the new type.
     *
     * @param certain whether the heir surely follows the one forerunner, and not perhaps one of several
     */
    void handOver(List<String> forerunners, String heir, String finalName, boolean certain) throws SQLException {
        Protection now = protection();
        if (!protectsAny(forerunners) || (!certain && protectsAny(List.of(heir)))) {
            return;
        }
        String alterHeir = alterTable + "ALTER COLUMN " + Quotes.name(heir);
        if (!certain) {
            throw hold("its new column " + finalName + " may be a new name for one of " + String.join(", ", forerunners)
                    + ", which has a masking policy or a tag. Run: " + alterHeir
                    + " SET MASKING POLICY <policy>. If it needs none, run: "
                    + alterTable + "RENAME COLUMN " + Quotes.name(heir) + " TO " + Quotes.name(finalName));
        }
        String old = forerunners.getFirst();
        String policy = now.policy(old);
        if (policy != null && now.policy(heir) == null) {
            try {
                session.execute(alterHeir + " SET MASKING POLICY " + policy);
                forget();
            } catch (SQLException e) {
                if (Set.of(Warehouse.Fault.TRANSIENT, Warehouse.Fault.TIMEOUT_OR_INTERNAL)
                        .contains(warehouse.classify(e))) {
                    throw e;
                }
                throw hold("the column that replaces " + old + " cannot get its masking policy " + policy
                        + ". Grant the connector's role APPLY on it, or run with a policy that suits the new type: "
                        + alterHeir
                        + " SET MASKING POLICY <policy>. The destination said: " + warehouse.explain(e));
            }
        }
        for (String tag : now.tagsOf(old)) {
            if (!now.tagsOf(heir).contains(tag)) {
                throw hold("the column that replaces " + old + " lacks its tag " + tag
                        + ", which may stand for a masking policy. Run: " + alterHeir + " SET TAG " + tag
                        + " = '<value>'");
            }
        }
    }

    /** To be called after columns have been renamed. */
    void forget() {
        known = null;
    }

    private TableException hold(String reason) {
        return TableException.hold(mapping.source(), reason);
    }

    private Protection protection() throws SQLException {
        if (known == null) {
            known = warehouse.dialect().has(Dialect.Trait.HAS_POLICIES)
                    ? new Protection(
                            warehouse.columns(session, mapping.target()), warehouse.tags(session, mapping.target()))
                    : new Protection(Map.of(), ColumnTags.NONE);
        }
        return known;
    }
}
