package io.nificdc.connectors.mysql.ddl;

import io.nificdc.api.model.ColumnType;
import java.util.List;

/** Decides which changes to a column's type are sure to leave its values as the destination has them. */
final class TypeConversions {
    private static final List<String> INTEGERS = List.of("tinyint", "smallint", "mediumint", "int", "bigint");
    private static final List<Integer> DIGITS_OF_INTEGERS = List.of(3, 5, 8, 10, 20);

    private TypeConversions() {}

    /**
     * {@code strict} tells whether the statement would have failed on a value out of range, instead of changing it.
     */
    static boolean keepValues(DeclaredColumn old, DeclaredColumn now, boolean strict) {
        boolean fillsNulls =
                old.nullable() && !now.nullable() && (!strict || now.family() == DeclaredColumn.Family.TIMESTAMP);
        boolean losesSign = now.unsigned() && !old.unsigned() && !strict;
        if (fillsNulls || losesSign || (now.autoIncrement() && !old.autoIncrement()) || !keepsCharacters(old, now)) {
            return false;
        }
        if (old.family() == DeclaredColumn.Family.INTEGER && now.family() == DeclaredColumn.Family.DECIMAL) {
            return now.size() - now.scale() >= DIGITS_OF_INTEGERS.get(INTEGERS.indexOf(old.type()));
        }
        boolean sameType = old.type().equals(now.type());
        return old.family() == now.family()
                && switch (old.family()) {
                    case INTEGER ->
                        strict
                                || INTEGERS.indexOf(now.type()) - INTEGERS.indexOf(old.type())
                                        >= (old.unsigned() == now.unsigned() ? 0 : 1);
                    // Above 38 digits the destination holds text, which shows the scale.
                    case DECIMAL ->
                        now.size() - now.scale() >= old.size() - old.scale()
                                && (now.size() > ColumnType.MAX_PRECISION
                                        ? now.scale() == old.scale()
                                        : now.scale() >= old.scale());
                    case FLOAT ->
                        now.scale() < 0
                                ? sameType || now.type().equals("double")
                                : sameType && old.size() == now.size() && old.scale() == now.scale();
                    case YEAR, DATE, JSON -> true;
                    case TIME, DATETIME -> now.scale() >= old.scale();
                    // The server converts a TIMESTAMP through local time, in which one hour a year is ambiguous.
                    case TIMESTAMP -> now.scale() == old.scale();
                    case BIT -> now.size() >= old.size() && (now.size() + 7) / 8 == (old.size() + 7) / 8;
                    case TEXT -> keepsText(old, now);
                    case BINARY ->
                        now.type().equals("binary")
                                ? sameType && now.size() == old.size()
                                : old.size() > 0 && now.size() >= old.size();
                    // The server converts by label, and prints a SET in the order of its labels.
                    case ENUM -> now.labels().containsAll(old.labels());
                    case SET ->
                        now.labels().stream()
                                .filter(old.labels()::contains)
                                .toList()
                                .equals(old.labels());
                    case GEOMETRY -> sameType || now.type().equals("geometry");
                    case VECTOR -> now.size() >= old.size();
                    case UNKNOWN -> false;
                };
    }

    private static boolean keepsCharacters(DeclaredColumn old, DeclaredColumn now) {
        return (now.charset().equals(old.charset()) && !now.charset().equals(AlterTable.UNKNOWN_CHARSET))
                || now.charset().equals("utf8mb4");
    }

    /** A CHAR drops trailing spaces, and so does a shorter column of any type, even in strict mode. */
    private static boolean keepsText(DeclaredColumn old, DeclaredColumn now) {
        if (!now.isTextOrBlob()) {
            return !old.isTextOrBlob()
                    && now.size() >= old.size()
                    && (now.type().equals("varchar") || old.type().equals("char"));
        }
        boolean mayGrow = old.isTextOrBlob()
                && !old.charset().equals(now.charset())
                && !old.charset().equals("utf8mb3");
        return now.size() >= Math.min(old.maxValueBytes() * (mayGrow ? 4 : 1), DataTypes.LONGEST);
    }
}
