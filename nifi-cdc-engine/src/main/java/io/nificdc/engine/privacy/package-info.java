/**
 * Keeps excluded columns and fields out of the destination, and erases those that it already holds. A filter that may
 * be mistyped makes its tables wait, so that a mistake never exposes data.
 *
 * <p>Start at {@link io.nificdc.engine.privacy.FilterCheck}, which checks the filters against the tables.
 * {@code Purger} erases excluded values, and {@code RulePersister} stores the rules in the destination so that they
 * survive a reinstall. The rules themselves are in the {@code rules} package.
 */
package io.nificdc.engine.privacy;
