package io.nificdc.connectors.postgresql.catalog;

import io.nificdc.connectors.postgresql.value.TypeMapping;
import java.util.List;

/**
 * A column in the catalog. Part of the stored format.
 *
 * @param number its identity, which a rename keeps and which is never used again
 * @param version the transaction that last altered it
 * @param expression for a generated column, the identity of its expression; else 0
 * @param computed whether it is generated and missing from the log
 * @param marks of the labels and members of its type. If one goes, values read differently
 */
public record DeclaredColumn(
        int number,
        String name,
        long typeId,
        int modifier,
        TypeMapping mapping,
        boolean toastable,
        boolean nullable,
        long version,
        long expression,
        boolean computed,
        List<Long> marks) {
    public DeclaredColumn named(String otherName) {
        return new DeclaredColumn(
                number,
                otherName,
                typeId,
                modifier,
                mapping,
                toastable,
                nullable,
                version,
                expression,
                computed,
                marks);
    }
}
