package io.nificdc.core.protocol.snapshot;

import io.nificdc.core.destination.Copies;
import io.nificdc.core.destination.Destination;
import io.nificdc.core.model.Check;
import io.nificdc.core.model.Declaration;
import io.nificdc.core.model.Definition;
import io.nificdc.core.model.TableException;
import io.nificdc.core.model.TableId;
import io.nificdc.core.protocol.Admission;
import io.nificdc.core.protocol.Installation;
import io.nificdc.core.protocol.Node;
import io.nificdc.core.rules.RememberedRules;
import io.nificdc.core.source.Source;
import io.nificdc.core.state.State;
import io.nificdc.core.state.TableState;
import java.util.ArrayList;
import java.util.List;

/** NiFi's configuration check of a whole connector. It moves no data. */
public record SetupChecks(Node node, Source source, Destination destination, SnapshotPlanner.Settings settings) {
    public List<Check> run() {
        List<Check> checks = new ArrayList<>(source.check());
        boolean readable = checks.stream().allMatch(Check::passed);
        List<Check> ofDestination = new Installation(node.state(), destination).check(settings.ingestion(), source);
        boolean writable = ofDestination.stream().allMatch(Check::passed);
        if (readable) {
            Destination.Rehearsal rehearsal = destination.rehearse();
            Copies copies = writable ? destination : Copies.NONE;
            Preview preview = new Preview(source, settings.selection(), settings.rules());
            Preview.Statements statements =
                    (table, definition) -> writable ? statements(rehearsal, table, definition) : List.of();
            State state = node.state().read();
            checks.addAll(
                    state.tables().isEmpty() && !state.privacy().recalled()
                            ? preview.check(copies, statements)
                            : preview.check(copies, rememberedAfterStart(state, copies), statements));
        }
        checks.addAll(ofDestination);
        return checks;
    }

    private RememberedRules rememberedAfterStart(State seen, Copies copies) {
        State state = (seen.privacy().recalled() ? seen : seen.recall(RememberedRules.in(copies)))
                .rememberFilters(settings.rules());
        return state.privacy().remembered().withChoices(state.choices());
    }

    private List<String> statements(Destination.Rehearsal rehearsal, TableId id, Definition definition) {
        TableState table = node.state().read().tables().getOrDefault(id, TableState.added(id, 0));
        boolean adopted = settings.ingestion().adopts(table);
        if (adopted && !definition.source().has(Declaration.Trait.ENCODED_KEY)) {
            Admission.misfit(destination.compare(table.generation(), definition))
                    .ifPresent(why -> {
                        throw TableException.fail(id, why);
                    });
        }
        return rehearsal.statements(id, definition, adopted || table.replay() != null);
    }
}
