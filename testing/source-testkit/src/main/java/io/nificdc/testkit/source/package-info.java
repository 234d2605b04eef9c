/**
 * Runs the whole engine without NiFi between a real server and a destination. Start at {@link io.nificdc.testkit.source.Pipeline}.
 * A new source extends {@link io.nificdc.testkit.source.SourceContract} in its own module.
 */
package io.nificdc.testkit.source;
