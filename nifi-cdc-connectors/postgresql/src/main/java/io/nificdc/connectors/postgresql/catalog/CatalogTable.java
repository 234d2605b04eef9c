package io.nificdc.connectors.postgresql.catalog;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.postgresql.server.PostgresServer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table as the catalog described it a moment ago.
 *
 * @param relations the table itself, and then its partitions
 * @param oldValues for columns that were added with a constant default, by number, what the rows from before hold
 * @param labels of the enums that are its columns' base types
 * @param loggedSinceCreation the partitions that were published from their first moment
 * @param staysLogged whether the server refuses to make it unlogged
 * @param obstacle why the log cannot keep a copy of it right
 */
public record CatalogTable(
        DeclaredTable declared,
        List<Relation> relations,
        List<Index> indexes,
        ReplicaIdentity identity,
        Map<Integer, String> oldValues,
        Map<Long, Set<String>> labels,
        Set<Long> loggedSinceCreation,
        boolean staysLogged,
        @Nullable String obstacle) {
    public Relation root() {
        return relations.getFirst();
    }

    public TableId id() {
        return root().name();
    }

    /** Tables that inherit from it are tables of their own. */
    public String inFromClause() {
        return (declared.partitioned() ? "" : "ONLY ") + PostgresServer.quote(id());
    }

    public Optional<String> identityWarning() {
        return identity.warning().filter(warning -> obstacle == null);
    }
}
