package io.nificdc.processors;

import io.nificdc.api.destination.DeleteRule;
import io.nificdc.engine.rules.DeleteRules;
import io.nificdc.services.api.PropertyChecks;
import io.nificdc.services.api.PropertyValues;
import java.util.function.Function;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.jspecify.annotations.Nullable;

/** The properties that say what becomes of deleted rows. */
public final class DeleteRuleProperties {
    public static final PropertyDescriptor STRATEGY = new PropertyDescriptor.Builder()
            .name("Delete Strategy")
            .description(
                    "Soft keeps a deleted row and sets _SNOWFLAKE_DELETED. Hard removes it, along with all deleted rows that were kept before. Empty keeps the last setting, which at first is Soft.")
            .addValidator(PropertyChecks.parsedBy(DeleteRuleProperties::strategy))
            .build();

    public static final PropertyDescriptor BY_TABLE = new PropertyDescriptor.Builder()
            .name("Table Delete Strategy JSON")
            .description("""
                    Another Delete Strategy for some tables, such as [{"schema": "shop", "table": "users", "strategy": "Hard"}]. \
                    schemaPattern and tablePattern select by regular expression. A Hard entry is remembered, and only a Soft entry undoes it.""")
            .addValidator(PropertyChecks.parsedBy(
                    json -> new DeleteRules(DeleteRule.Strategy.SOFT, json, DeleteRule.OnTruncate.IGNORE)))
            .build();

    public static final PropertyDescriptor ON_TRUNCATE = new PropertyDescriptor.Builder()
            .name("Truncate Strategy")
            .description(
                    "Delete Rows treats TRUNCATE and DROP TABLE as a delete of every row. Ignore keeps the rows live, until the table's next snapshot.")
            .defaultValue("Delete Rows")
            .required(true)
            .addValidator(PropertyChecks.parsedBy(DeleteRuleProperties::onTruncate))
            .build();

    private DeleteRuleProperties() {}

    /** Builds the rules from the properties' values. The function returns null for a property that is not set. */
    public static DeleteRules read(Function<PropertyDescriptor, @Nullable String> values) {
        Function<PropertyDescriptor, String> typed = PropertyValues.orDefaults(values);
        return new DeleteRules(
                strategy(typed.apply(STRATEGY)), typed.apply(BY_TABLE), onTruncate(typed.apply(ON_TRUNCATE)));
    }

    static DeleteRules read(PropertyContext context) {
        return read(PropertyValues.of(context));
    }

    private static DeleteRule.@Nullable Strategy strategy(String typed) {
        return typed.isBlank() ? null : PropertyValues.option(DeleteRule.Strategy.class, typed, "Soft or Hard");
    }

    private static DeleteRule.OnTruncate onTruncate(String typed) {
        return PropertyValues.option(DeleteRule.OnTruncate.class, typed, "Delete Rows or Ignore");
    }
}
