/**
 * The interfaces that a destination implements. Start with {@link io.nificdc.api.destination.Destination}.
 *
 * <p>Rows first go to {@link io.nificdc.api.destination.Staging}: changes from the log to a <em>journal</em>, and the
 * rows of a snapshot to a <em>load table</em>. A {@link io.nificdc.api.destination.Merge} then moves them into the
 * replicated tables, also called <em>copies</em>, in one transaction. The same transaction advances each table's
 * <em>watermark</em>, the offset up to which it is merged, which the {@link io.nificdc.api.destination.ControlStore}
 * keeps.
 */
package io.nificdc.api.destination;
