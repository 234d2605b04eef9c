/**
 * The interfaces that a source implements. Start with {@link io.nificdc.api.source.Source}.
 *
 * <p>A {@link io.nificdc.api.source.SourceCatalog} lists and describes tables, and a
 * {@link io.nificdc.api.source.SourceTable} scans one table's rows for a snapshot or a comparison. A
 * {@link io.nificdc.api.source.ChangeLog} opens a {@link io.nificdc.api.source.ChangeStream}, which decodes the log
 * into calls of the engine's {@link io.nificdc.api.source.ChangeSink}. A scan and the log must write the same value in
 * the same way.
 */
package io.nificdc.api.source;
