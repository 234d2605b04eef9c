package io.nificdc.engine.privacy;

import io.nificdc.api.destination.ControlStore;
import io.nificdc.api.destination.ReplicatedTables;
import io.nificdc.api.health.Reporter;
import io.nificdc.api.model.TableId;
import io.nificdc.engine.rules.DeleteRules;
import io.nificdc.engine.rules.RememberedRules;
import io.nificdc.engine.runtime.ConnectorContext;
import io.nificdc.engine.state.ConnectorState;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the tables with Hard deletes in the state, and stores all remembered rules in the destination, where a
 * reinstalled connector finds them.
 */
public final class RulePersister {
    private final ConnectorContext context;
    private final ControlStore control;
    private final ReplicatedTables copies;
    private final DeleteRules deletes;
    private @Nullable RememberedRules written;
    private @Nullable Set<TableId> checkedTables;

    public RulePersister(ConnectorContext context, ControlStore control, ReplicatedTables copies, DeleteRules deletes) {
        this.context = context;
        this.control = control;
        this.copies = copies;
        this.deletes = deletes;
    }

    /**
     * Stores the rules even if they seem unchanged. Call this before a snapshot is published, because that is how a
     * new or restored destination gets its rows.
     */
    public void persistAgain() {
        written = RememberedRules.NONE;
        persist(context.state().read());
    }

    /**
     * Stores the rules if they have changed. Call this before each merge, so that the destination never shows the
     * effect of a rule that it does not remember.
     */
    public void persist(ConnectorState seen) {
        ConnectorState state = seen;
        if (!seen.tables().keySet().equals(checkedTables) && !seen.tables().isEmpty()) {
            state = rememberDeletes(seen.tables().keySet());
        }
        RememberedRules all = state.privacy().remembered().withColumnSelections(state.columnSelections());
        if (!all.equals(written)) {
            control.storeRules(state.installation(), all.toJson());
            written = all;
        }
    }

    private ConnectorState rememberDeletes(Set<TableId> tables) {
        List<String> problems = deletes
                .warnOfUnused(tables, () -> copies.ownedTables().keySet())
                .stream()
                .toList();
        ConnectorState state = context.state()
                .update(current ->
                        current.withPrivacy(privacy -> privacy.withRuleProblems(DeleteRules.PARAMETER, problems)
                                .withRemembered(privacy.remembered()
                                        .withHardDeletes(deletes.plus(
                                                privacy.remembered().hardDeletes(), tables)))));
        if (checkedTables == null) {
            deletes.warnOfRemembered(state.privacy().remembered().hardDeletes())
                    .forEach(warning -> context.reporter().report(Reporter.Level.WARNING, warning));
        }
        checkedTables = tables;
        return state;
    }
}
