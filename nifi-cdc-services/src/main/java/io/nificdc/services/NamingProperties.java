package io.nificdc.services;

import io.nificdc.connectors.sql.mapping.NameMapping;
import io.nificdc.services.api.PropertyChecks;
import io.nificdc.services.api.PropertyValues;
import java.util.function.Function;
import org.apache.nifi.components.PropertyDescriptor;
import org.jspecify.annotations.Nullable;

/** The properties that every destination has for the names of its tables. */
public final class NamingProperties {
    public static final PropertyDescriptor SCHEMA_PATTERN = new PropertyDescriptor.Builder()
            .name("Destination Schema Pattern")
            .description("""
                    The schema of each destination table. It may use ${source.schema.name} (the source database) and \
                    ${source.table.name}. After a change, the tables are loaded afresh under their new names.""")
            .defaultValue(NameMapping.DEFAULT_SCHEMA_PATTERN)
            .addValidator(
                    PropertyChecks.parsedBy(pattern -> new NameMapping(pattern, NameMapping.Resolution.CASE_SENSITIVE)))
            .build();

    public static final PropertyDescriptor RESOLUTION = new PropertyDescriptor.Builder()
            .name("Object Identifier Resolution")
            .description(
                    "CASE_SENSITIVE keeps the source's letter case. CASE_INSENSITIVE writes schemas, tables and columns in upper case.")
            .defaultValue(NameMapping.Resolution.CASE_SENSITIVE.name())
            .required(true)
            .addValidator(PropertyChecks.parsedBy(NamingProperties::resolution))
            .build();

    private NamingProperties() {}

    public static NameMapping read(Function<PropertyDescriptor, @Nullable String> values) {
        Function<PropertyDescriptor, String> text = PropertyValues.orDefaults(values);
        return new NameMapping(text.apply(SCHEMA_PATTERN), resolution(text.apply(RESOLUTION)));
    }

    private static NameMapping.Resolution resolution(String typed) {
        return PropertyValues.option(NameMapping.Resolution.class, typed, "CASE_SENSITIVE or CASE_INSENSITIVE");
    }
}
