/**
 * The fault injection behind {@code ./cdc chaos}, which checks that the copy never shows a state that the source did
 * not have. Start at {@link io.nificdc.lab.chaos.Chaos}. {@code Fault} lists the faults.
 */
package io.nificdc.lab.chaos;
