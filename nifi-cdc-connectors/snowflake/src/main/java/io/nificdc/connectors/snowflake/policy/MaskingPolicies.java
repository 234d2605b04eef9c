package io.nificdc.connectors.snowflake.policy;

import io.nificdc.api.error.TableException;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.mapping.TableMapping;
import io.nificdc.connectors.sql.warehouse.ColumnPolicies;
import io.nificdc.connectors.sql.warehouse.ExistingColumn;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The masking policies and tags that users have put on a destination table's columns. */
final class MaskingPolicies implements ColumnPolicies {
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

    @Override
    public boolean protectsAny(List<String> columns) throws SQLException {
        Protection now = protection();
        return columns.stream()
                .anyMatch(column ->
                        now.policy(column) != null || !now.tagsOf(column).isEmpty());
    }

    @Override
    public boolean mayMaskAny(List<String> columns) throws SQLException {
        return protectsAny(columns) || protection().tags.onTable();
    }

    /** Tags are left to the user, because a tag's policies may not cover the new type. */
    @Override
    public void transfer(List<String> predecessors, String replacement, String finalName, boolean certain)
            throws SQLException {
        Protection now = protection();
        if (!protectsAny(predecessors) || (!certain && protectsAny(List.of(replacement)))) {
            return;
        }
        String alterReplacement = alterTable + "ALTER COLUMN " + Quotes.name(replacement);
        if (!certain) {
            throw hold("its new column " + finalName + " may be a new name for one of "
                    + String.join(", ", predecessors)
                    + ", which has a masking policy or a tag. Run: " + alterReplacement
                    + " SET MASKING POLICY <policy>. If it needs none, run: "
                    + alterTable + "RENAME COLUMN " + Quotes.name(replacement) + " TO " + Quotes.name(finalName));
        }
        String old = predecessors.getFirst();
        String policy = now.policy(old);
        if (policy != null && now.policy(replacement) == null) {
            try {
                session.execute(alterReplacement + " SET MASKING POLICY " + policy);
                invalidate();
            } catch (SQLException e) {
                if (Set.of(Warehouse.Fault.TRANSIENT, Warehouse.Fault.TIMEOUT_OR_INTERNAL)
                        .contains(warehouse.classify(e))) {
                    throw e;
                }
                throw hold("the column that replaces " + old + " cannot get its masking policy " + policy
                        + ". Grant the connector's role APPLY on it, or run with a policy that suits the new type: "
                        + alterReplacement
                        + " SET MASKING POLICY <policy>. The destination said: " + warehouse.explain(e));
            }
        }
        for (String tag : now.tagsOf(old)) {
            if (!now.tagsOf(replacement).contains(tag)) {
                throw hold("the column that replaces " + old + " lacks its tag " + tag
                        + ", which may stand for a masking policy. Run: " + alterReplacement + " SET TAG " + tag
                        + " = '<value>'");
            }
        }
    }

    @Override
    public void invalidate() {
        known = null;
    }

    private TableException hold(String reason) {
        return TableException.hold(mapping.source(), reason);
    }

    private Protection protection() throws SQLException {
        if (known == null) {
            known = new Protection(
                    warehouse.columns(session, mapping.target()),
                    ColumnTags.read(session, warehouse.dialect(), mapping.target()));
        }
        return known;
    }
}
