package io.nificdc.connectors.mongodb.stream;

import static java.util.stream.Collectors.toSet;

import io.nificdc.api.model.Position;
import io.nificdc.api.model.TableId;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a position remembers of its deployment. Part of the stored format.
 *
 * @param tables the hash of the names of the collections whose last change is at or before {@code change}
 */
record ResumeInfo(LastChange change, int tables, @Nullable DeploymentIdentity identity) {
    /** Format 1 has the change alone, if any. A database's name holds no space, and a collection's comes last. */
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
