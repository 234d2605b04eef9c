/**
 * The Avro batches in which rows travel from a source to a destination. {@link io.nificdc.engine.batch.BatchEncoder}
 * writes them, and checks each value against the destination's limits. {@link io.nificdc.engine.batch.BatchDecoder}
 * reads them back. Both run for every value, so they avoid creating objects.
 */
package io.nificdc.engine.batch;
