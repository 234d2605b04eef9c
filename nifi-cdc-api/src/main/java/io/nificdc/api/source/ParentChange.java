package io.nificdc.api.source;

import io.nificdc.api.model.Ordinals;
import io.nificdc.api.model.RowWriter;
import org.jspecify.annotations.Nullable;

/**
 * The effect of a logged delete or update on the columns that a foreign key refers to.
 *
 * @param sequence see {@link Ordinals}
 * @param before the referenced columns before the change
 * @param after the referenced columns after an update, or null for a delete
 */
public record ParentChange(
        long sequence, Key before, @Nullable Key after) {
    @FunctionalInterface
    public interface Key {
        /**
         * Writes the value of the foreign key's column at this place. For NULL it writes nothing and returns false.
         */
        boolean write(int place, RowWriter row);
    }
}
