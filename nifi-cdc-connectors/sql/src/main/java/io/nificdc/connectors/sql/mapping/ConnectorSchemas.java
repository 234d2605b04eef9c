package io.nificdc.connectors.sql.mapping;

import io.nificdc.api.destination.Destination;
import java.util.Locale;

/** The schemas that the connector creates for itself in the destination. */
public final class ConnectorSchemas {
    /**
     * The control schema of a connector that has not been given another. It also holds what all connectors of a database
     * share: the owners of the tables, and the records of topics.
     */
    public static final String CONTROL = Destination.DEFAULT_CONTROL_SCHEMA;

    private static final String STAGING_SUFFIX = "_STAGING";

    /** Returns the schema for journals and load tables, in a destination that grants users access by schema. */
    public static String staging(String controlSchema) {
        return controlSchema + STAGING_SUFFIX;
    }

    /** Throws {@link IllegalArgumentException}, with a message for the user, unless the name suits a control schema. */
    public static String parseControl(String typed) {
        String name = typed.toUpperCase(Locale.ROOT);
        if (!name.matches("[A-Z_][A-Z0-9_]{0,199}") || name.endsWith(STAGING_SUFFIX)) {
            throw new IllegalArgumentException(
                    "it must be up to 200 letters, digits and underscores, such as _NIFI_CDC_SHOP, and may not end in "
                            + STAGING_SUFFIX);
        }
        return name;
    }

    private ConnectorSchemas() {}
}
