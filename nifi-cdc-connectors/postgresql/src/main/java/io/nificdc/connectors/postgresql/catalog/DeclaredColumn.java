package io.nificdc.connectors.postgresql.catalog;

import io.nificdc.connectors.postgresql.value.TypeMapping;
import java.util.List;

/**
 * A column as the system catalog declares it. This record is part of the stored format.
 *
 * @param number the column's attnum, which survives a rename and is never reused
 * @param version the transaction that last altered the column
 * @param expression the OID of a generated column's expression, or 0 for other columns
 * @param computed whether the column is generated and missing from the log
 * @param marks fingerprints of the labels and members of its type. If one disappears, stored values read differently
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
