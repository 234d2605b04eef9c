package io.nificdc.connectors.postgresql.catalog;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.nificdc.connectors.postgresql.server.PostgresServer;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How the log identifies the rows of a table. Each partition has a replica identity of its own.
 *
 * @param key the index by which merges can match rows, or null
 * @param keyed the relations for which the log has only some of the old values
 * @param lacking the relations in which the server refuses updates and deletes for as long as they are published
 * @param refusesFull whether the server rejects FULL as an identity, as it does from version 18 if a generated column
 *     is not published
 */
public record ReplicaIdentity(@Nullable Index key, List<Relation> keyed, List<Relation> lacking, boolean refusesFull) {
    static ReplicaIdentity of(List<Relation> tree, List<Index> indexes, boolean refusesFull) {
        List<Relation> leaves = tree.stream().filter(Relation::holdsRows).toList();
        List<Relation> keyed = leaves.stream()
                .filter(leaf -> !columns(leaf, indexes).isEmpty())
                .toList();
        Index key = indexes.stream()
                .filter(index -> index.table() == tree.getFirst().id()
                        && (keyed.isEmpty()
                                ? index.primary()
                                : index.unique()
                                        && keyed.stream()
                                                .allMatch(leaf ->
                                                        columns(leaf, indexes).equals(Set.copyOf(index.columns())))))
                .findFirst()
                .orElse(null);
        return new ReplicaIdentity(
                key,
                keyed,
                leaves.stream()
                        .filter(leaf -> (refusesFull || leaf.identity() != 'f')
                                && columns(leaf, indexes).isEmpty())
                        .toList(),
                refusesFull);
    }

    private static Set<String> columns(Relation relation, List<Index> indexes) {
        return indexes.stream()
                .filter(index -> index.table() == relation.id()
                        && (relation.identity() == 'd'
                                ? index.primary()
                                : relation.identity() == 'i' && index.identity()))
                .flatMap(index -> index.columns().stream())
                .collect(toSet());
    }

    Optional<String> obstacle() {
        return key == null && !keyed.isEmpty()
                ? Optional.of(
                        "its partitions are not all identified by one key of the whole table. " + makeFull(keyed, ""))
                : Optional.empty();
    }

    public Optional<String> warning() {
        return lacking.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "it has no replica identity that the server accepts, so its updates and deletes fail while it is published. "
                                + makeFull(lacking, ""));
    }

    /**
     * Returns the advice to give some relations the identity FULL, and only then to run other statements. In that
     * order no write of the application fails.
     */
    public String makeFull(List<Relation> relations, String then) {
        if (refusesFull && !relations.isEmpty()) {
            return "Give it a primary key and REPLICA IDENTITY DEFAULT first. Under FULL the server refuses its updates, unless every generated column is stored and the publication has publish_generated_columns = stored.";
        }
        return ("Run: "
                        + relations.stream()
                                .map(relation -> "ALTER TABLE " + PostgresServer.quote(relation.name())
                                        + " REPLICA IDENTITY FULL; ")
                                .collect(joining())
                        + then)
                .strip();
    }
}
