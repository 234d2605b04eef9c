/**
 * The interfaces and the background traffic that the local databases share, so that one demo or test can run against
 * each of them. Start at {@link io.nificdc.servers.source.LocalSource}.
 */
package io.nificdc.servers.source;
