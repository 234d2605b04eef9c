/**
 * The interfaces through which processors use the controller services, such as {@link SourceService}, and the helpers
 * for properties that both share. Saved flows refer to the interfaces by name, so neither they nor this package may be
 * renamed.
 */
package io.nificdc.services.api;
