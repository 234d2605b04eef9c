package io.nificdc.core.protocol.merge;

import io.nificdc.core.destination.Destination;
import io.nificdc.core.model.Reporter;
import io.nificdc.core.model.TableId;
import io.nificdc.core.protocol.Node;
import io.nificdc.core.rules.DeleteRules;
import io.nificdc.core.rules.RememberedRules;
import io.nificdc.core.state.State;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Remembers Hard deletes in the state, and keeps a copy of all remembered rules in the destination for a reinstall. */
final class RuleKeeper {
    private final Node node;
    private final Destination destination;
    private final DeleteRules deletes;
    private @Nullable RememberedRules written;
    private @Nullable Set<TableId> checkedTables;

    RuleKeeper(Node node, Destination destination, DeleteRules deletes) {
        this.node = node;
        this.destination = destination;
        this.deletes = deletes;
    }

    /** Comes before a snapshot is published, since that is how every destination that is new, or a backup, gets its rows. */
    void writeAgain() {
        written = RememberedRules.NONE;
        keep(node.state().read());
    }

    /** Comes before each merge, so that the destination never shows the effect of a rule that it does not remember. */
    void keep(State seen) {
        State state = seen;
        if (!seen.tables().keySet().equals(checkedTables) && !seen.tables().isEmpty()) {
            state = rememberDeletes(seen.tables().keySet());
        }
        RememberedRules all = state.privacy().remembered().withChoices(state.choices());
        if (!all.equals(written)) {
            destination.storeRules(state.installation(), all.toJson());
            written = all;
        }
    }

    private State rememberDeletes(Set<TableId> tables) {
        List<String> problems = deletes
                .warnOfUnused(tables, () -> destination.ownedTables().keySet())
                .stream()
                .toList();
        State state = node.state()
                .update(current ->
                        current.withPrivacy(privacy -> privacy.withRuleProblems(DeleteRules.PARAMETER, problems)
                                .withRemembered(privacy.remembered()
                                        .withHardDeletes(deletes.plus(
                                                privacy.remembered().hardDeletes(), tables)))));
        if (checkedTables == null) {
            deletes.warnOfRemembered(state.privacy().remembered().hardDeletes())
                    .forEach(warning -> node.reporter().report(Reporter.Level.WARNING, warning));
        }
        checkedTables = tables;
        return state;
    }
}
