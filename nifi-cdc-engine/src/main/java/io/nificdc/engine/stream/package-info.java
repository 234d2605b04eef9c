/**
 * Follows the source's log and turns its changes into batches for the tables' journals.
 *
 * <p>Start at {@link io.nificdc.engine.stream.LogReader}. It runs one {@code EpochReader} at a time, which collects
 * changes per table ({@code ChangeCollector}), applies DDL ({@code DdlHandler}) and moves the checkpoint once the
 * batches are stored ({@code Checkpointer}). Between two epochs the reader may move to another position, after a
 * failover or a lost log ({@code PositionRecovery}) or to replay old changes ({@code LogRewinder}).
 */
package io.nificdc.engine.stream;
