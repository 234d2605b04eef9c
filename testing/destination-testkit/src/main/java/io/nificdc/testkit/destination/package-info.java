/**
 * Drives a destination as the engine does. A new destination extends
 * {@link io.nificdc.testkit.destination.DestinationContract} in its own module.
 */
package io.nificdc.testkit.destination;
