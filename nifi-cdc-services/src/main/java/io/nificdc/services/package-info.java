/**
 * The NiFi controller services: one for each source and destination, and the state store. Each turns its properties
 * into an object of a connector or of the engine.
 *
 * <p>Start with {@link AbstractSourceService}, {@link AbstractDestinationService} and {@link StandardTableStateStore}.
 * Saved flows refer to services by class name, so neither they nor this package may be renamed.
 */
package io.nificdc.services;
