package io.nificdc.processors;

import io.nificdc.core.rules.DeleteRules;
import io.nificdc.services.api.Checks;
import io.nificdc.services.api.Typed;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;

/** The properties that say what becomes of deleted rows. */
public final class DeleteRuleProperties {
    public static final PropertyDescriptor STRATEGY = new PropertyDescriptor.Builder()
            .name("Delete Strategy")
            .description(
                    "Soft keeps a deleted row and sets _SNOWFLAKE_DELETED. Hard removes it, and at a table's next merge all that were kept before.")
            .defaultValue("Soft")
            .required(true)
            .addValidator(Checks.parsedBy(DeleteRuleProperties::strategy))
            .build();

    public static final PropertyDescriptor BY_TABLE = new PropertyDescriptor.Builder()
            .name("Table Delete Strategy JSON")
            .description("""
                    Another Delete Strategy for some tables, such as [{"schema": "shop", "table": "users", "strategy": "Hard"}]. \
                    schemaPattern and tablePattern select by regular expression.""")
            .addValidator(Checks.parsedBy(
                    json -> new DeleteRules(DeleteRules.Strategy.SOFT, json, DeleteRules.OnTruncate.IGNORE)))
            .build();

    public static final PropertyDescriptor ON_TRUNCATE = new PropertyDescriptor.Builder()
            .name("Truncate Strategy")
            .description(
                    "Delete Rows takes TRUNCATE and DROP TABLE for deletes of every row. Ignore keeps the rows live, until the table's next snapshot.")
            .defaultValue("Delete Rows")
            .required(true)
            .addValidator(Checks.parsedBy(DeleteRuleProperties::onTruncate))
            .build();

    private DeleteRuleProperties() {}

    static DeleteRules read(PropertyContext context) {
        return new DeleteRules(
                strategy(context.getProperty(STRATEGY).getValue()),
                context.getProperty(BY_TABLE).getValue(),
                onTruncate(context.getProperty(ON_TRUNCATE).getValue()));
    }

    private static DeleteRules.Strategy strategy(String typed) {
        return Typed.option(DeleteRules.Strategy.class, typed, "Soft or Hard");
    }

    private static DeleteRules.OnTruncate onTruncate(String typed) {
        return Typed.option(DeleteRules.OnTruncate.class, typed, "Delete Rows or Ignore");
    }
}
