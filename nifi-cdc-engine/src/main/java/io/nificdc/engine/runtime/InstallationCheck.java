package io.nificdc.engine.runtime;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.destination.ControlState;
import io.nificdc.api.destination.Destination;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;
import io.nificdc.api.source.LogContinuity;
import io.nificdc.api.source.Source;
import io.nificdc.engine.rules.RememberedRules;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.StateStore;
import io.nificdc.engine.state.TablePhase;
import io.nificdc.engine.state.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Checks that the state and the destination belong to the same installation and agree on each table. It also handles
 * the takeover of a destination that an earlier connector has filled.
 */
public final class InstallationCheck {
    private static final String SHARING_ADVICE =
            " To run a second connector beside it in the same Snowflake database, drop nothing, and give this one a Control Schema of its own.";

    private final StateStore store;
    private final Destination destination;

    public InstallationCheck(StateStore store, Destination destination) {
        this.store = store;
        this.destination = destination;
    }

    /** Runs the checks for NiFi's verification of a configuration, and changes nothing in the destination. */
    public List<CheckResult> check(IngestionType ingestion, Source source) {
        return check(ingestion, controlState -> requireSameSource(controlState, source));
    }

    /** Runs the same checks for a processor that has no source. */
    public List<CheckResult> check(IngestionType ingestion) {
        return check(ingestion, controlState -> {});
    }

    private List<CheckResult> check(IngestionType ingestion, Consumer<ControlState> beforeTakeover) {
        List<CheckResult> checks = new ArrayList<>(destination.check());
        if (checks.stream().allMatch(CheckResult::passed)) {
            ConnectorState state = store.read();
            destination
                    .control()
                    .read()
                    .ifPresent(controlState -> checks.add(check(controlState, state, ingestion, beforeTakeover)));
        }
        return checks;
    }

    private CheckResult check(
            ControlState controlState,
            ConnectorState state,
            IngestionType ingestion,
            Consumer<ControlState> beforeTakeover) {
        try {
            if (isInheritable(controlState, state)) {
                beforeTakeover.accept(controlState);
                if (ingestion == IngestionType.INCREMENTAL) {
                    return CheckResult.passed(
                            "Installation",
                            "This connector will take the destination over, and go on from its last merge.");
                }
            }
            return checkOwner(controlState, state);
        } catch (UnavailableException e) {
            return CheckResult.failed("Installation", requireNonNull(e.getMessage()));
        }
    }

    /**
     * Takes over the destination of an earlier connector for a new state, if the user has asked for that. Throws if
     * the earlier connector read another source.
     */
    public void takeOverIfAsked(ConnectorState fresh, IngestionType ingestion, Source source) {
        destination
                .control()
                .read()
                .filter(controlState -> isInheritable(controlState, fresh))
                .ifPresent(controlState -> {
                    requireSameSource(controlState, source);
                    if (ingestion == IngestionType.INCREMENTAL) {
                        destination.control().takeOver(controlState.installation(), fresh.installation());
                    }
                });
    }

    private boolean isInheritable(ControlState controlState, ConnectorState state) {
        return state.checkpoint() == null
                && !controlState.installation().equals(state.installation())
                && controlState.mismatch() == null
                && !destination.control().isAbandoned();
    }

    /**
     * Refuses a takeover if this connector is known to read another log, because a takeover locks the earlier
     * connector out.
     */
    private void requireSameSource(ControlState controlState, Source source) {
        Position lastMerged = controlState.position();
        if (lastMerged != null
                && source.log().trace(lastMerged.inSource()) instanceof LogContinuity.Lost lost
                && lost.isOtherLog()) {
            throw new UnavailableException(destination.uri() + " belongs to another connector (installation "
                    + controlState.installation() + ") and cannot be taken over, as " + source.uri()
                    + " does not have the log that it was filled from. " + lost.cause()
                    + ". Connect to the server that it copies, or choose another destination."
                    + " If nobody needs that copy any more, drop its tables to load it afresh." + SHARING_ADVICE);
        }
    }

    private CheckResult checkOwner(ControlState controlState, ConnectorState state) {
        if (controlState.installation().equals(state.installation())) {
            return controlState.mismatch() == null
                    ? CheckResult.passed("Installation", "The destination belongs to this connector.")
                    : CheckResult.failed("Installation", controlState.mismatch());
        }
        return destination.control().isAbandoned()
                ? CheckResult.passed(
                        "Installation", "The tables of an earlier connector are gone, and this one takes its place.")
                : CheckResult.failed(
                        "Installation",
                        destination.uri()
                                + " belongs to another connector, or to this one before its state was cleared (installation "
                                + controlState.installation()
                                + "). "
                                + (state.checkpoint() == null
                                        ? "To replace a connector of this same source and go on from its last merge, set Ingestion Type to incremental; the old one can then write no more. Or choose another destination, or drop the replicated tables in this one to load it afresh."
                                                + SHARING_ADVICE
                                        : "This connector can no longer write there. Stop it, or choose another destination."));
    }

    /**
     * Returns the destination's control state, if it agrees with {@code state}. Otherwise each table that the
     * destination has lost goes back to NEW, the result is empty, and {@code state} is out of date.
     *
     * @param state must have been read before this call
     */
    public Optional<ControlState> reconcile(ConnectorState state) {
        ControlState controlState = destination
                .control()
                .read()
                .filter(found -> found.installation().equals(state.installation())
                        || !destination.control().isAbandoned())
                .orElseGet(() -> install(state));
        CheckResult.requireAll(List.of(checkOwner(controlState, state)));
        boolean wentBack = controlState.merges() < state.merges();
        List<Generation> lost = state.tables().values().stream()
                .filter(table -> table.capturing() && (wentBack || !hasTable(controlState, table)))
                .map(TableState::generation)
                .toList();
        if (lost.isEmpty() && !wentBack) {
            return Optional.of(controlState);
        }
        store.update(current -> {
            ConnectorState changed = wentBack ? current.withMerges(controlState.merges()) : current;
            for (Generation generation : lost) {
                changed = changed.change(
                        generation,
                        // The reader may have prepared a newer generation since the state was read.
                        table -> table.generation().equals(generation)
                                        && table.capturing()
                                        && (wentBack || !hasTable(controlState, table))
                                ? table.loseCopy(
                                        "the destination is new, has been restored from a backup, or has other names now")
                                : table);
            }
            return changed;
        });
        return Optional.empty();
    }

    /**
     * Returns the state with the privacy rules that the destination remembers. They are loaded only once for each
     * installation.
     */
    public ConnectorState loadRememberedRules(ConnectorState seen) {
        if (seen.privacy().rulesRestored()) {
            return seen;
        }
        RememberedRules stored = RememberedRules.in(destination.tables());
        return store.update(state -> state.restoreRules(stored));
    }

    private ControlState install(ConnectorState state) {
        destination.control().install(state.installation());
        return destination
                .control()
                .read()
                .orElseThrow(() -> new UnavailableException(destination.uri() + " vanished while it was being set up"));
    }

    private static boolean hasTable(ControlState controlState, TableState table) {
        Generation generation = table.generation();
        return controlState.matchingGenerations().contains(generation)
                && table.owns(controlState.newest(generation))
                && (table.phase() != TablePhase.INCREMENTAL_REPLICATION
                        || table.isYetToCatchUp()
                        || controlState.watermarks().containsKey(generation));
    }
}
