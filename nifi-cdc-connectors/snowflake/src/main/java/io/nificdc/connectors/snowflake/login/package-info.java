/** Account addresses, credentials and the settings of each session. Start with {@code SnowflakeLogin}. */
package io.nificdc.connectors.snowflake.login;
