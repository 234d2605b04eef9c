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
        SuspectedDrift doubt = table.verification().doubt();
        boolean differs =
                table.capturing() && !table.isPartial() && table.verification().difference() != null;
        return new KnownDefects(
                table.notes().caveat(),
                doubt != null ? doubt.within(List.of()) : differs ? FOUND_DIFFERENT : null,
                List.copyOf(table.notes().nulled().keySet()));
    }

    /** Each column counts as one value that became NULL. */
    public static TableState restore(TableState table, KnownDefects damage) {
        SuspectedDrift doubt = damage.doubt();
        return table.withNotes(notes -> notes.withCaveat(damage.caveat())
                        .plusNulled(damage.nulled().stream().collect(toMap(column -> column, column -> 1L))))
                .withVerification(old -> doubt == null ? old : old.doubted(doubt, Math.max(1, table.start())));
    }
}
