package io.nificdc.connectors.snowflake.load;

import io.nificdc.api.model.TableId;
import java.sql.SQLException;

/** Snowflake has refused to open a channel on a table, so nothing has been sent. */
public final class ChannelRefusedException extends SQLException {
    /** The SQL state with which Snowflake refuses a statement for a missing privilege. */
    public static final String STATE_OF_DENIAL = "42501";

    private static final long serialVersionUID = 1L;

    public ChannelRefusedException(TableId table, String reason) {
        super(
                "no channel can be opened on " + table + ": " + reason
                        + ". If this lasts, choose another Ingestion Method",
                STATE_OF_DENIAL);
    }
}
