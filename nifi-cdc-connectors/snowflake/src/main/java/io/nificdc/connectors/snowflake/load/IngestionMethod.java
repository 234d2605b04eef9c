package io.nificdc.connectors.snowflake.load;

/** The ways in which rows can get into journals, load tables and topics' tables. */
public enum IngestionMethod {
    AUTOMATIC,
    SNOWPIPE_STREAMING_CLASSIC,
    SNOWPIPE_STREAMING,
    STAGED_FILES
}
