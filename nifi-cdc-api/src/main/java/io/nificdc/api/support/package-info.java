/**
 * Small utilities that the engine and several connectors share: delays ({@link io.nificdc.api.support.Backoff}),
 * waiting ({@link io.nificdc.api.support.Polling}), the limit on memory for rows
 * ({@link io.nificdc.api.support.MemoryBudget}), byte buffers, and the matching of mistyped names.
 */
package io.nificdc.api.support;
