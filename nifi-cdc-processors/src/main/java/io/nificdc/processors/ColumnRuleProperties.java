package io.nificdc.processors;

import io.nificdc.core.rules.ColumnRules;
import io.nificdc.services.api.Checks;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;

/** The properties that choose columns and keys. One parameter feeds each on both the planner and the reader. */
public final class ColumnRuleProperties {
    public static final PropertyDescriptor FILTER = new PropertyDescriptor.Builder()
            .name("Column Filter JSON")
            .description("""
                    Which columns to copy, such as [{"schema": "shop", "table": "users", "excluded": ["password"]}]. An entry selects tables by \
                    schema or schemaPattern and by table or tablePattern, and has included, includedPattern, excluded or excludedPattern. \
                    With "purge": true, excluded columns also leave the destination table. Key columns always stay.""")
            .addValidator(Checks.parsedBy(json -> new ColumnRules(json, null)))
            .build();

    public static final PropertyDescriptor KEYS = new PropertyDescriptor.Builder()
            .name("Table Key Configuration JSON")
            .description("""
                    Keys to use in place of the tables' own, such as [{"schema": "shop", "table": "events", "logicalKey": ["uuid"]}]. \
                    The columns must be NOT NULL, and unique together.""")
            .addValidator(Checks.parsedBy(json -> new ColumnRules(null, json)))
            .build();

    private ColumnRuleProperties() {}

    static ColumnRules read(PropertyContext context) {
        return new ColumnRules(
                context.getProperty(FILTER).getValue(),
                context.getProperty(KEYS).getValue());
    }
}
