/**
 * The user's rules for what is copied: column and field filters, logical keys, and delete strategies. Start with
 * {@link io.nificdc.engine.rules.ColumnRules} and {@link io.nificdc.engine.rules.DeleteRules}, which parse the
 * parameters.
 *
 * <p>Losing a parameter must never expose data, so {@link io.nificdc.engine.rules.RememberedRules} keeps earlier rules
 * in force until the user explicitly lifts them. Nothing here changes the state or the destination; the package
 * `privacy` does.
 */
package io.nificdc.engine.rules;
