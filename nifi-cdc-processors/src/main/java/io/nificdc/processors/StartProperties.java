package io.nificdc.processors;

import io.nificdc.engine.runtime.IngestionType;
import io.nificdc.engine.stream.StartSettings;
import io.nificdc.services.api.PropertyChecks;
import io.nificdc.services.api.PropertyValues;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;

/** The properties that say how tables start without a snapshot. */
public final class StartProperties {
    public static final PropertyDescriptor INGESTION_TYPE = new PropertyDescriptor.Builder()
            .name("Ingestion Type")
            .description(
                    "full takes a snapshot of each table that is added. incremental takes none, and adopts what the destination holds. A new connector then resumes from the last merge of an earlier one, and locks that one out.")
            .defaultValue("full")
            .required(true)
            .addValidator(PropertyChecks.parsedBy(StartProperties::ingestionType))
            .build();
    public static final PropertyDescriptor REREAD_TABLES = new PropertyDescriptor.Builder()
            .name("Re-read Tables in State")
            .description(
                    "Which tables take part when the log is read from Earliest: New, those that start without a snapshot, or Any active, also those that replicate.")
            .defaultValue("New")
            .required(true)
            .addValidator(PropertyChecks.parsedBy(StartProperties::rereads))
            .build();

    private StartProperties() {}

    static PropertyDescriptor startingPosition(String name) {
        return new PropertyDescriptor.Builder()
                .name(name)
                .description(
                        "Where tables without a snapshot begin: at the Latest position, or at the Earliest that the source still has. Earliest re-reads the log, and merges wait for that. Going back to Latest cancels a re-read.")
                .defaultValue("Latest")
                .required(true)
                .addValidator(PropertyChecks.parsedBy(StartProperties::from))
                .build();
    }

    static StartSettings read(PropertyContext context, PropertyDescriptor startingPosition) {
        return new StartSettings(
                ingestionType(context),
                from(context.getProperty(startingPosition).getValue()),
                rereads(context.getProperty(REREAD_TABLES).getValue()));
    }

    static IngestionType ingestionType(PropertyContext context) {
        return ingestionType(context.getProperty(INGESTION_TYPE).getValue());
    }

    public static IngestionType ingestionType(String typed) {
        return PropertyValues.option(IngestionType.class, typed, "full or incremental");
    }

    private static StartSettings.From from(String typed) {
        return PropertyValues.option(StartSettings.From.class, typed, "Latest or Earliest");
    }

    private static StartSettings.Rereads rereads(String typed) {
        return PropertyValues.option(StartSettings.Rereads.class, typed, "New or Any active");
    }
}
