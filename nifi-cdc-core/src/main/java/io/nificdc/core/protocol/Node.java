package io.nificdc.core.protocol;

import io.nificdc.core.state.Reporter;
import io.nificdc.core.state.StateStorage;
import io.nificdc.core.state.StateStore;
import java.time.InstantSource;

/** What the components of one connector share on one machine. */
public record Node(StateStore state, Ledger ledger, Reporter reporter, InstantSource clock) {
    public Node(StateStorage storage, Reporter reporter, InstantSource clock) {
        this(new StateStore(storage, reporter), new Ledger(clock), reporter, clock);
    }
}
