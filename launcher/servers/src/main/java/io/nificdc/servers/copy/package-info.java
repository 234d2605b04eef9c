/**
 * Reads a destination as a user would, so that it can be compared with its source. Start at
 * {@link io.nificdc.servers.copy.Copy}.
 */
package io.nificdc.servers.copy;
