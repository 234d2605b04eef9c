package io.nificdc.connectors.snowflake;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** The other pairs of ingestion method and table format. */
@Tag("long")
@ParameterizedClass(name = "{0} into Iceberg version {1}")
@CsvSource({
    "SNOWPIPE_STREAMING_CLASSIC, 2",
    "SNOWPIPE_STREAMING_CLASSIC, 3",
    "SNOWPIPE_STREAMING, 0",
    "SNOWPIPE_STREAMING, 2",
    "STAGED_FILES, 0",
    "STAGED_FILES, 3"
})
class StandInMatrixTest extends StandInContract {}
