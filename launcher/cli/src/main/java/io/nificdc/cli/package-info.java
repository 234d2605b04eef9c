/**
 * The commands of {@code ./cdc}, with one class for each command. Start at {@link io.nificdc.cli.Cdc}.
 *
 * <p>{@code RunCommand} is the main one: {@code RunParameters} merges its options with those of the last run,
 * {@code RunFolder} holds its NiFi, and {@code FlowRunner} starts the flow and shows the live view.
 */
package io.nificdc.cli;
