/**
 * What the stages of one connector share on one NiFi node, and the stage that stores their batches.
 *
 * <p>Start at {@link io.nificdc.engine.runtime.ConnectorContext}. {@code InFlightBatches} tracks each batch from its
 * sender to {@code BatchWriter}, {@code HealthCheck} collects the conditions that health shows, and
 * {@code InstallationCheck} makes sure that the state and the destination belong together.
 */
package io.nificdc.engine.runtime;
