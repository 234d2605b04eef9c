package io.nificdc.flows;

import io.nificdc.servers.copy.Copy;
import io.nificdc.servers.copy.DuckDbCopy;
import io.nificdc.services.DuckDbDestinationService;
import io.nificdc.services.SnowflakeDestinationService;
import io.nificdc.services.api.DestinationService;

/** The destinations, each with the controller service that its flows contain. */
public enum DestinationKind {
    DUCKDB,
    SNOWFLAKE;

    public static DestinationKind of(Copy copy) {
        return copy instanceof DuckDbCopy ? DUCKDB : SNOWFLAKE;
    }

    String title() {
        return this == DUCKDB ? "DuckDB" : "Snowflake";
    }

    FlowDescription.Service service() {
        return new FlowDescription.Service(
                "destination",
                title() + " Destination",
                this == DUCKDB ? new DuckDbDestinationService() : new SnowflakeDestinationService(),
                DestinationService.class);
    }
}
