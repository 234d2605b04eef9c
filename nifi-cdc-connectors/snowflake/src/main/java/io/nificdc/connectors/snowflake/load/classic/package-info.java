/**
 * Classic Snowpipe Streaming, which Snowflake is going to retire. Only this package uses the ingest SDK, so the two
 * can be removed together. Start with {@code ClassicChannels}.
 */
package io.nificdc.connectors.snowflake.load.classic;
