package io.nificdc.connectors.oracle.redo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.oracle.catalog.ValueForm;
import java.util.List;
import java.util.Optional;

/** Jazzer's target. It reads its input as each kind of redo, and each value as each type. Only a refusal may come of that. */
public final class RedoTarget {
    private RedoTarget() {}

    public static void fuzzerTestOneInput(byte[] input) {
        parse(new String(input, UTF_8));
    }

    /** Returns as how many kinds of redo the text was understood. */
    static int parse(String text) {
        RedoRow ddl = new RedoRow(1, "", "", 1, RedoRow.DDL, false, "", 1, new TableId("S", "T"), true, "", text);
        var unused = DdlRisks.of(ddl, table -> true);
        int understood = DdlParser.effects(ddl, table -> Optional.empty()).isEmpty() ? 0 : 1;
        for (int operation : List.of(RedoRow.INSERT, RedoRow.DELETE, RedoRow.UPDATE, RedoRow.LOB_LOCATOR)) {
            try {
                RedoParser.Statement statement = RedoParser.parse(operation, text);
                statement.assigned().values().forEach(RedoTarget::convert);
                statement.where().values().forEach(RedoTarget::convert);
                understood++;
            } catch (IllegalArgumentException refusal) {
                requireNoQuote(refusal);
            }
        }
        return understood;
    }

    private static void convert(RedoParser.Literal literal) {
        for (ValueForm form : literal.text() == null ? new ValueForm[0] : ValueForm.values()) {
            try {
                form.fromRedo(literal.function(), literal.text());
            } catch (IllegalArgumentException refusal) {
                requireNoQuote(refusal);
            }
        }
    }

    /** The JDK's subclasses, such as NumberFormatException, would quote the value. */
    private static void requireNoQuote(IllegalArgumentException refusal) {
        if (refusal.getClass() != IllegalArgumentException.class
                || refusal.getMessage().contains("secret")) {
            throw new AssertionError(refusal);
        }
    }
}
