package io.nificdc.engine.state;

import static java.util.stream.Collectors.toMap;

import io.nificdc.api.model.KnownDefects;
import io.nificdc.api.model.SuspectedDrift;
import java.util.List;

/** Takes a copy's damage out of one installation's state, and puts it into that of the next. */
public final class DefectTransfer {
    /** Differences are repaired only when the operator asks, and a reinstall does not ask. */
    private static final SuspectedDrift FOUND_DIFFERENT =
            SuspectedDrift.lostCommits("an earlier connector found differences");

    private DefectTransfer() {}

    /** It leaves out counts and ranges of rows, since each change rewrites a row of the status view. */
    public static KnownDefects of(TableState table) {
        SuspectedDrift drift = table.verification().drift();
        boolean differs =
                table.capturing() && !table.isPartial() && table.verification().difference() != null;
        return new KnownDefects(
                table.notes().partialReason(),
                drift != null ? drift.within(List.of()) : differs ? FOUND_DIFFERENT : null,
                List.copyOf(table.notes().nulled().keySet()));
    }

    /** Each column counts as one value that became NULL. */
    public static TableState restore(TableState table, KnownDefects defects) {
        SuspectedDrift drift = defects.drift();
        return table.withNotes(notes -> notes.withPartialReason(defects.partialReason())
                        .plusNulled(defects.nulled().stream().collect(toMap(column -> column, column -> 1L))))
                .withVerification(old -> drift == null ? old : old.suspecting(drift, Math.max(1, table.start())));
    }
}
