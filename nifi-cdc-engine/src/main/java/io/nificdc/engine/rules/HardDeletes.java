package io.nificdc.engine.rules;

import io.nificdc.api.model.TableId;
import java.util.List;

/**
 * Remembers which tables have their deleted rows erased. A Hard setting that has been removed still applies, until a
 * Soft setting for the same schema and table, or a more exact one, replaces it.
 *
 * @param byDefault whether Delete Strategy was last set to Hard
 * @param entries the entries of Table Delete Strategy JSON that were last Hard
 * @param softened the tables that these settings select, but that a Soft entry has excepted
 */
public record HardDeletes(boolean byDefault, List<TableSelector> entries, List<TableId> softened) {
    public static final HardDeletes NONE = new HardDeletes(false, List.of(), List.of());
}
