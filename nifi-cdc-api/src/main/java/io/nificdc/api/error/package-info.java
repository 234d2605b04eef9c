/**
 * The two kinds of error that sources and destinations throw. An {@link io.nificdc.api.error.UnavailableException} is
 * transient and is retried. A {@link io.nificdc.api.error.TableException} is permanent and stops one table.
 * {@link io.nificdc.api.error.ErrorLog} logs either without exposing secrets or row values.
 */
package io.nificdc.api.error;
