package io.nificdc.api.source;

import io.nificdc.api.model.Ordinals;
import io.nificdc.api.model.RowWriter;
import org.jspecify.annotations.Nullable;

/**
 * What a logged delete or update did to the columns that a foreign key refers to.
 *
 * @param sequence see {@link Ordinals}
 * @param after null for a delete
 */
public record ParentChange(
        long sequence, Key before, @Nullable Key after) {
    @FunctionalInterface
    public interface Key {
        /** Writes the value of the foreign key's nth column, unless it is NULL. Returns whether it has. */
        boolean write(int place, RowWriter row);
    }
}
