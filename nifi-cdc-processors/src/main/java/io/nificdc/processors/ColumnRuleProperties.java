package io.nificdc.processors;

import io.nificdc.engine.rules.ColumnRules;
import io.nificdc.services.api.PropertyChecks;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;

/**
 * The properties that select columns, keys and fields. The planner and the reader both have them, and one parameter
 * sets each on both.
 */
public final class ColumnRuleProperties {
    public static final PropertyDescriptor FILTER = new PropertyDescriptor.Builder()
            .name("Column Filter JSON")
            .description("""
                    Which columns to copy, such as [{"schema": "shop", "table": "users", "excluded": ["password"]}]. An entry selects tables by \
                    schema or schemaPattern and by table or tablePattern, and has included, includedPattern, excluded or excludedPattern. \
                    Exclusions add up and are remembered: only released lets a column in again. Excluding a column by name erases what \
                    the copy holds of it, unless the entry has "purge": false. "optional": true allows an entry ahead of its table.""")
            .addValidator(PropertyChecks.parsedBy(json -> new ColumnRules(json, null)))
            .build();

    public static final PropertyDescriptor KEYS = new PropertyDescriptor.Builder()
            .name("Table Key Configuration JSON")
            .description("""
                    Keys to use in place of the tables' own, such as [{"schema": "shop", "table": "events", "logicalKey": ["uuid"]}]. \
                    The columns must be NOT NULL, and unique together.""")
            .addValidator(PropertyChecks.parsedBy(json -> new ColumnRules(null, json)))
            .build();

    public static final PropertyDescriptor FIELD_FILTER = new PropertyDescriptor.Builder()
            .name("Field Filter JSON")
            .description("""
                Fields that never leave the source, such as [{"database": "shop", "collection": "users", "excluded": ["password", "card.number"]}]. \
                databasePattern and collectionPattern select by regular expression. Letter case counts. \
                released, purge and optional work as in a column filter.""")
            .addValidator(PropertyChecks.parsedBy(json -> new ColumnRules(null, null, json)))
            .build();

    static final Group FOR_TABLES = new Group(List.of(FILTER, KEYS));
    static final Group FOR_COLLECTIONS = new Group(List.of(FIELD_FILTER));

    /** The subset of these properties that one kind of source has. */
    record Group(List<PropertyDescriptor> properties) {
        ColumnRules read(PropertyContext context) {
            return rules(property -> properties.contains(property)
                    ? Objects.toString(context.getProperty(property).getValue(), "")
                    : "");
        }
    }

    private ColumnRuleProperties() {}

    /** Builds the rules from the properties' values. The function returns a blank for a property that is not set. */
    public static ColumnRules rules(Function<PropertyDescriptor, String> values) {
        return new ColumnRules(values.apply(FILTER), values.apply(KEYS), values.apply(FIELD_FILTER));
    }
}
