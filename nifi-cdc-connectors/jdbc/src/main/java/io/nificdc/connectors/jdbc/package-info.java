/**
 * The thin JDBC layer that sources and SQL destinations share. Start with {@code Session}, which runs statements and
 * transactions. {@code Quotes} quotes names and text, and {@code ConnectionPools} creates the pools of sources.
 */
package io.nificdc.connectors.jdbc;
