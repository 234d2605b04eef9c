package io.nificdc.core.state;

import static java.util.stream.Collectors.toMap;

import io.nificdc.core.model.Damage;
import io.nificdc.core.model.Doubt;
import java.util.List;

/** Takes a copy's damage out of one installation's state, and puts it into that of the next. */
public final class Damages {
    /** Differences are repaired only when the operator asks, and a reinstall does not ask. */
    private static final Doubt FOUND_DIFFERENT = Doubt.lostCommits("an earlier connector found differences");

    private Damages() {}

    /** It leaves out counts and ranges of rows, since each change rewrites a row of the status view. */
    public static Damage of(TableState table) {
        Doubt doubt = table.verification().doubt();
        boolean differs =
                table.capturing() && !table.isPartial() && table.verification().difference() != null;
        return new Damage(
                table.notes().caveat(),
                doubt != null ? doubt.within(List.of()) : differs ? FOUND_DIFFERENT : null,
                List.copyOf(table.notes().nulled().keySet()));
    }

    /** Each column counts as one value that became NULL. */
    public static TableState restore(TableState table, Damage damage) {
        Doubt doubt = damage.doubt();
        return table.withNotes(notes -> notes.withCaveat(damage.caveat())
                        .plusNulled(damage.nulled().stream().collect(toMap(column -> column, column -> 1L))))
                .withVerification(old -> doubt == null ? old : old.doubted(doubt, Math.max(1, table.start())));
    }
}
