package io.nificdc.connectors.sql.mapping;

/** The schemas that the connector creates for itself in the destination. */
public final class ConnectorSchemas {
    /** Holds the control tables and the status view. */
    public static final String CONTROL = "_NIFI_CDC";

    /** Holds journals and load tables in a destination that grants users access by schema. */
    public static final String STAGING = "_NIFI_CDC_STAGING";

    private ConnectorSchemas() {}
}
