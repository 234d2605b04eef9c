package io.nificdc.connectors.mysql.ddl;

import static java.util.Objects.requireNonNullElse;

import io.debezium.ddl.parser.mysql.generated.MySqlLexer;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.AlterListItemContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.ColumnDefinitionContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.FieldDefinitionContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.PlaceContext;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Computes the order of the columns after one ALTER TABLE. As on the server, all clauses refer to the old column
 * names, except that AFTER refers to the new ones.
 */
final class ColumnOrder {
    /**
     * A column after the statement.
     *
     * @param former its name before, or null if it is new
     * @param field its new definition, if it has one
     */
    record Slot(
            String name,
            @Nullable String former,
            @Nullable FieldDefinitionContext field,
            @Nullable PlaceContext place) {}

    private final List<String> dropped = new ArrayList<>();
    private final List<Slot> stated = new ArrayList<>();

    /** Records one clause, and ignores clauses that do not concern columns. */
    void read(AlterListItemContext clause) {
        String former = clause.columnInternalRef() == null ? null : DdlParser.name(clause.columnInternalRef());
        if (clause.fieldDefinition() != null || (clause.RENAME_SYMBOL() != null && former != null)) {
            stated.add(new Slot(
                    DdlParser.name(requireNonNullElse(clause.identifier(), clause.columnInternalRef())),
                    former,
                    clause.fieldDefinition(),
                    clause.place()));
        } else if (clause.getStart().getType() == MySqlLexer.DROP_SYMBOL
                && former != null
                && clause.FOREIGN_SYMBOL() == null) {
            dropped.add(former);
        }
        DdlParser.all(clause.tableElementList(), ColumnDefinitionContext.class)
                .forEach(column -> stated.add(
                        new Slot(DdlParser.name(column.columnName()), null, column.fieldDefinition(), null)));
    }

    boolean isUnchanged() {
        return dropped.isEmpty() && stated.isEmpty();
    }

    /** Throws {@link IllegalArgumentException} if the clauses do not fit these columns. */
    List<Slot> arrange(List<String> before) {
        List<Slot> slots = new ArrayList<>();
        List<Slot> later = new ArrayList<>(stated);
        for (String old : before) {
            if (dropped.stream().noneMatch(old::equalsIgnoreCase)) {
                Slot said = stated.stream()
                        .filter(slot -> old.equalsIgnoreCase(slot.former))
                        .findFirst()
                        .orElse(new Slot(old, old, null, null));
                Slot found = new Slot(said.name, old, said.field, said.place);
                slots.add(found);
                later.replaceAll(slot -> slot.equals(said) ? found : slot);
            }
        }
        require(slots.size() + dropped.size() == before.size());
        for (Slot slot : later) {
            require(slot.former == null || slots.contains(slot));
            if (slot.former == null || slot.place != null) {
                slots.remove(slot);
                slots.add(indexFor(slot.place, slots), slot);
            }
        }
        require(slots.stream().map(Slot::name).distinct().count() == slots.size());
        return slots;
    }

    private static int indexFor(@Nullable PlaceContext place, List<Slot> slots) {
        if (place == null || place.identifier() == null) {
            return place == null ? slots.size() : 0;
        }
        String after = DdlParser.name(place.identifier());
        int index = IntStream.range(0, slots.size())
                .filter(at -> slots.get(at).name.equalsIgnoreCase(after))
                .findFirst()
                .orElse(-1);
        require(index >= 0);
        return index + 1;
    }

    private static void require(boolean fits) {
        if (!fits) {
            throw new IllegalArgumentException("an ALTER TABLE does not fit the columns that it was known to have");
        }
    }
}
