package io.nificdc.connectors.postgresql.catalog;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.postgresql.server.PostgresServer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table as the system catalog described it a moment ago.
 *
 * @param relations the table itself, and then its partitions
 * @param oldValues the value that older rows hold in each column that was added with a constant default, by column
 *     number
 * @param labels the labels of the enums that are its columns' base types
 * @param loggedSinceCreation the partitions that have been published ever since they were created
 * @param staysLogged whether the server refuses to make the table unlogged
 * @param obstacle why the table cannot be replicated from the log, or null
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

    /** Returns the name for a FROM clause. ONLY leaves out inheriting tables, which are replicated on their own. */
    public String inFromClause() {
        return (declared.partitioned() ? "" : "ONLY ") + PostgresServer.quote(id());
    }

    public Optional<String> identityWarning() {
        return identity.warning().filter(warning -> obstacle == null);
    }
}
