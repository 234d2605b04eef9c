package io.nificdc.engine.stream;

import io.nificdc.api.error.TableException;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.Ddl;
import io.nificdc.engine.state.Replay;
import java.util.function.Supplier;

/**
 * Handles DDL that is met during a replay. The copy may reflect the statement already, so the destination table is
 * never altered.
 */
final class ReplayDdlHandler {
    private ReplayDdlHandler() {}

    /**
     * Applies one statement to one table. Throws {@link TableException} if only a snapshot can make the copy right.
     */
    static void apply(TableChanges changes, Replay.Basis basis, Supplier<ReplicationSpec> today, long offset, Ddl ddl) {
        if (ddl instanceof Ddl.Harmless || ddl instanceof Ddl.CreateIfAbsent) {
            return;
        }
        if (basis == Replay.Basis.CURRENT) {
            changes.discardUpTo(offset); // The copy reflects the DDL.
            return;
        }
        TableId table = changes.generation().table();
        switch (ddl) {
            // Every later row is in the log, so the outcome is the same whether or not the copy reflects the TRUNCATE.
            case Ddl.Truncate unused -> changes.deleteAll(today.get().schema(), offset);
            case Ddl.Drop unused -> {
                if (basis == Replay.Basis.ADOPTED) {
                    throw TableException.reload(
                            table,
                            "the log drops it, and it is unknown whether its copy is of the old table or the new");
                }
                changes.deleteAll(today.get().schema(), offset);
            }
            case Ddl.Replace replace -> throw TableException.reload(table, replace.reason());
            case Ddl.Alter alter -> {
                if (basis == Replay.Basis.EMPTY || !isPast(alter, today.get())) {
                    throw TableException.reload(
                            table, "the log alters it, and it is unknown whether its copy reflects that");
                }
                changes.discardUpTo(offset);
            }
            case Ddl.Harmless unused -> {}
            case Ddl.CreateIfAbsent unused -> {}
            case Ddl.Create unused -> {}
        }
    }

    /**
     * Returns whether the copy is known to reflect an ALTER statement, and so all changes before it. The copy has
     * today's columns, so that is true of a statement which cannot be run on them. A copy with excluded columns proves
     * nothing, as it does not show those columns.
     */
    private static boolean isPast(Ddl.Alter alter, ReplicationSpec today) {
        try {
            alter.lineage(today.source().schema().names());
            return false;
        } catch (IllegalArgumentException e) {
            return today.columnSelection().excluded().isEmpty();
        }
    }
}
