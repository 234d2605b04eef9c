/**
 * What all local servers need: child processes, private folders, the project's files and a proxy that breaks
 * connections. Start at {@link io.nificdc.servers.process.ServerProcess}.
 */
package io.nificdc.servers.process;
