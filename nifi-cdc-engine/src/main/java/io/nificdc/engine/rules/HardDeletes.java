package io.nificdc.engine.rules;

import io.nificdc.api.model.TableId;
import java.util.List;

/**
 * Which tables lose their deleted rows. A Hard setting that has gone still counts, until a Soft one takes its place: one for the same
 * schema and table, or a more exact one.
 *
 * @param byDefault whether Delete Strategy was last set to Hard
 * @param entries those of Table Delete Strategy JSON that were last Hard
 * @param softened the tables among all these that a Soft entry has excepted
 */
public record HardDeletes(boolean byDefault, List<TableSelector> entries, List<TableId> softened) {
    public static final HardDeletes NONE = new HardDeletes(false, List.of(), List.of());
}
