package io.nificdc.connectors.snowflake.load;

/** How rows get into journals and load tables. */
public enum IngestionMethod {
    AUTOMATIC,
    SNOWPIPE_STREAMING_CLASSIC,
    SNOWPIPE_STREAMING,
    STAGED_FILES
}
