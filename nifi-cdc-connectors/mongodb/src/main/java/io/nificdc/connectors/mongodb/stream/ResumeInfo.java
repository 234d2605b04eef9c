package io.nificdc.connectors.mongodb.stream;

import static java.util.stream.Collectors.toSet;

import io.nificdc.api.model.Position;
import io.nificdc.api.model.TableId;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a MongoDB position keeps in its resume token, to recognise its deployment later. This is not one of MongoDB's
 * own resume tokens. The text is part of the stored format.
 *
 * @param tables the hash of the names of the collections whose last change is at or before {@code change}
 */
record ResumeInfo(LastChange change, int tables, @Nullable DeploymentIdentity identity) {
    /**
     * Parses the text, which in format 1 has at most the change. Splitting at spaces is safe, because a database's
     * name has none and the collection's name comes last.
     */
    static ResumeInfo of(Position position) {
        String[] parts = position.resumeToken().split(" ", 7);
        return new ResumeInfo(
                parts.length < 2 ? LastChange.NONE : new LastChange(Long.parseLong(parts[0]), parts[1]),
                parts.length < 3 ? 0 : Integer.parseInt(parts[2]),
                parts.length < 7
                        ? null
                        : new DeploymentIdentity(Long.parseLong(parts[3]), parts[4], new TableId(parts[5], parts[6])));
    }

    static int hash(Set<TableId> tables) {
        return tables.stream().map(TableId::toString).collect(toSet()).hashCode();
    }

    String stored() {
        return change.offset() + " " + change.database() + " " + tables
                + (identity == null
                        ? ""
                        : " " + identity.signingKey() + " " + identity.uuid() + " "
                                + identity.collection().schema() + " "
                                + identity.collection().name());
    }
}
