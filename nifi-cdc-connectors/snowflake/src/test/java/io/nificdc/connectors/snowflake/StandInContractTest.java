package io.nificdc.connectors.snowflake;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Each ingestion method and each table format, once. */
@ParameterizedClass(name = "{0} into Iceberg version {1}")
@CsvSource({"SNOWPIPE_STREAMING_CLASSIC, 0", "SNOWPIPE_STREAMING, 3", "STAGED_FILES, 2"})
@Tag("essential")
class StandInContractTest extends StandInContract {}
