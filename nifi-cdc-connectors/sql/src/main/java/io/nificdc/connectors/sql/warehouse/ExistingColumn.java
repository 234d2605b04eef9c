package io.nificdc.connectors.sql.warehouse;

import org.jspecify.annotations.Nullable;

/**
 * A column as the destination describes it.
 *
 * @param collated whether the column compares text otherwise than byte for byte
 * @param required whether the column is NOT NULL and has no default
 * @param maskingPolicy the policy that is set on the column itself, as SQL
 */
public record ExistingColumn(
        String type,
        boolean collated,
        boolean required,
        @Nullable String maskingPolicy) {
    /** Returns whether the column has the given type, but with a smaller length. */
    public boolean isShorterThan(String other) {
        return !type.equals(other)
                && other.matches("(VARCHAR|BINARY)\\(\\d+\\)")
                && type.startsWith(other.substring(0, other.indexOf('(') + 1));
    }
}
