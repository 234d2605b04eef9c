package io.nificdc.engine.stream;

import io.nificdc.api.destination.Destination;
import io.nificdc.api.error.TableException;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.ColumnLineage;
import io.nificdc.api.model.ColumnSelection;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.Ddl;
import io.nificdc.api.source.Source;
import io.nificdc.engine.rules.ColumnRule;
import io.nificdc.engine.rules.ColumnRules;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.PendingSchemaChange;
import io.nificdc.engine.state.Replay;
import io.nificdc.engine.state.StateStore;
import io.nificdc.engine.state.TablePhase;
import io.nificdc.engine.state.TableState;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Applies one epoch's DDL statements to the tables. Where the destination can follow a statement, the table goes on
 * replicating. Otherwise the table is sent back for a snapshot.
 */
final class DdlHandler {
    private static final String ALTERED_EARLY = "it was altered during its snapshot";

    private final StateStore store;
    private final Source source;
    private final Destination destination;
    private final ColumnRules rules;
    private final ChangeBuffer buffer;
    private final long epoch;
    private final boolean rereading;
    private final Supplier<Position> lastCommit;
    private final Set<TableId> dropped;
    private final Map<Generation, ReplicationSpec> specs = new HashMap<>();

    DdlHandler(
            StateStore store,
            LogReader.Settings settings,
            ColumnRules rules,
            ConnectorState epochStart,
            ChangeBuffer buffer,
            Supplier<Position> lastCommit) {
        this.store = store;
        this.source = settings.source();
        this.destination = settings.destination();
        this.rules = rules;
        this.buffer = buffer;
        this.epoch = epochStart.epoch();
        this.rereading = epochStart.isRereading();
        this.lastCommit = lastCommit;
        this.dropped = epochStart.tables().values().stream()
                .filter(TableState::dropped)
                .map(TableState::table)
                .collect(Collectors.toCollection(HashSet::new));
    }

    /**
     * Applies one statement to one table.
     *
     * @param changes is null for a table that was added after the epoch began
     */
    void follow(TableState table, @Nullable TableChanges changes, long offset, Ddl ddl) {
        if (table.phase() == TablePhase.FAILED && offset > table.start()) {
            store.update(state -> state.stop(
                    table, TableException.reload(table.table(), "it had failed, and DDL may have mended it")));
        }
        if (changes == null || (table.capturing() && !changes.wants(offset))) {
            return;
        }
        try {
            Optional<Replay.Basis> basis = changes.replayedOver(offset);
            if (basis.isPresent()) {
                ReplayDdlHandler.follow(changes, basis.get(), () -> spec(changes), offset, ddl);
                return;
            }
            switch (ddl) {
                case Ddl.Harmless unused -> refreshWarnings(table, changes);
                case Ddl.Truncate unused -> deleteAll(table, changes, offset);
                case Ddl.Drop unused -> drop(table, changes, offset);
                case Ddl.Create unused -> replace(table, "it was created again");
                case Ddl.Replace replace -> replace(table, replace.reason());
                case Ddl.CreateIfAbsent unused -> {
                    if (dropped.contains(table.table())) {
                        replace(table, "it was dropped and created again");
                    }
                }
                case Ddl.Alter alter -> alter(table, changes, offset, alter);
            }
        } catch (TableException trouble) {
            TableException placed = trouble.needsSnapshot()
                    ? TableException.reload(
                            table.table(),
                            trouble.reason() + ", after " + lastCommit.get().label())
                    : trouble;
            if (table.capturing()) {
                changes.follow(store.update(state -> state.stop(changes.generation(), placed)));
            }
        }
    }

    /**
     * Applies a changed column filter or key configuration. A column that is now excluded is dropped at the
     * checkpoint, but one that is now included needs a snapshot to get its values.
     */
    void followRules(TableState table, TableChanges changes) {
        ColumnRule rule = rules.of(table.table());
        if (table.upgraded() && table.capturing()) {
            followUpgrade(table, changes, rule.hasMade(table.columnSelection()));
        }
        if (table.phase() == TablePhase.NEW || rule.hasMade(table.columnSelection())) {
            return;
        }
        String reason = "its column filter or key configuration has changed";
        try {
            if (!table.capturing()) {
                throw TableException.reload(table.table(), reason);
            }
            ReplicationSpec present = spec(changes);
            SourceTableSchema declared = present.source();
            ColumnLineage unchanged = ColumnLineage.unchanged(declared.schema().names());
            if (canInherit(table)) {
                inherit(changes, lastCommit.get().offset(), unchanged, new Ddl.Altered(declared, Map.of(), Map.of()));
                refreshWarnings(table, changes);
                return;
            }
            ColumnSelection choice = rule.choose(unchanged.names(), changes.columnSelection());
            if (!rule.define(declared, choice).schema().equals(present.schema())
                    || !choice.outermostFields()
                            .equals(present.columnSelection().outermostFields())) {
                throw TableException.reload(table.table(), reason);
            }
            changes.choose(choice);
        } catch (TableException trouble) {
            changes.follow(store.update(state -> state.stop(table, trouble)));
        }
    }

    /**
     * Asks the source what the upgrade from an earlier release means for a table. A table without a key also moves to
     * the completed source schema, because its merges find rows by that schema.
     */
    private void followUpgrade(TableState table, TableChanges changes, boolean keepsItsRule) {
        long offset = lastCommit.get().offset();
        try {
            source.catalog()
                    .upgrade(() -> spec(changes).source(), destination.valueRange())
                    .ifPresent(upgrade -> {
                        upgrade.drift()
                                .ifPresent(drift -> buffer.tell(
                                        table.table(),
                                        doubtful -> doubtful.withVerification(
                                                old -> old.suspecting(drift, Math.max(offset, table.start())))));
                        if (!table.keyed() && keepsItsRule && canInherit(table)) {
                            SourceTableSchema whole = upgrade.sourceSchema();
                            inherit(
                                    changes,
                                    offset,
                                    ColumnLineage.unchanged(whole.schema().names()),
                                    new Ddl.Altered(whole, Map.of(), Map.of()));
                        }
                    });
            buffer.tell(table.table(), done -> done.withUpgraded(false));
        } catch (TableException trouble) {
            changes.follow(store.update(state -> state.stop(table, trouble)));
        }
    }

    private boolean canInherit(TableState table) {
        return table.phase() == TablePhase.INCREMENTAL_REPLICATION && table.replay() == null && !rereading;
    }

    /**
     * Returns the source schema that the copy was made for, and queries the destination only if that differs from
     * today's. A table that differs during its snapshot is stopped at once, because some chunks may have seen the
     * change.
     */
    Optional<SourceTableSchema> expectedSchema(TableChanges changes, @Nullable SourceTableSchema today) {
        if (today != null && changes.isDeclaredAs(today)) {
            return Optional.of(today);
        }
        try {
            if (today != null
                    && store.read()
                            .at(changes.generation())
                            .filter(table -> table.phase() == TablePhase.INCREMENTAL_REPLICATION)
                            .isEmpty()) {
                throw TableException.reload(changes.generation().table(), ALTERED_EARLY);
            }
            return Optional.of(spec(changes).source());
        } catch (TableException trouble) {
            changes.follow(store.update(state -> state.stop(changes.generation(), trouble)));
            return Optional.empty();
        }
    }

    private void deleteAll(TableState table, TableChanges changes, long offset) {
        if (table.capturing()) {
            changes.deleteAll(spec(changes).schema(), offset);
        }
    }

    private void drop(TableState table, TableChanges changes, long offset) {
        if (!dropped.add(table.table())) {
            return;
        }
        buffer.tell(table.table(), gone -> gone.withDropped(true));
        if (table.phase() != TablePhase.INCREMENTAL_REPLICATION) {
            throw TableException.reload(table.table(), "it was dropped");
        }
        deleteAll(table, changes, offset);
    }

    private void replace(TableState table, String reason) {
        if (dropped.remove(table.table())) {
            // This write cannot wait for the checkpoint, or a merge might empty the copy just before the snapshot
            // fills it again.
            store.update(state -> state.change(table.table(), back -> back.withDropped(false)));
            buffer.tell(table.table(), back -> back.withDropped(false));
        }
        throw TableException.reload(table.table(), reason);
    }

    private void alter(TableState table, TableChanges changes, long offset, Ddl.Alter alter) {
        ColumnSelection earlier = changes.columnSelection();
        List<String> before = earlier.columns();
        try {
            if (table.phase() != TablePhase.INCREMENTAL_REPLICATION) {
                throw TableException.reload(table.table(), ALTERED_EARLY);
            }
            SourceTableSchema declared = spec(changes).source();
            before = earlier.rule() == 0 ? before : declared.schema().names();
            Ddl.Altered altered = asked(table, () -> alter.applyTo(declared));
            inherit(changes, offset, alter.lineage(declared.schema().names()), altered);
            refreshWarnings(table, changes);
        } catch (TableException trouble) {
            if (!before.isEmpty()) {
                followNames(table, changes, before, alter);
            }
            throw trouble;
        }
    }

    /**
     * Follows renamed columns of a table that goes back for a snapshot, so that the snapshot knows the excluded
     * columns under their new names.
     */
    private void followNames(TableState table, TableChanges changes, List<String> before, Ddl.Alter alter) {
        ColumnLineage lineage = asked(table, () -> alter.lineage(before));
        // Columns that keep their names are left to the snapshot, which first checks that the filter fits.
        Predicate<String> isNewName = name -> lineage.names().contains(name)
                && !name.equals(lineage.formerNames().get(name));
        changes.choose(rules.of(table.table())
                .remember(lineage.names(), isNewName, changes.columnSelection().after(lineage))
                .withFormerNames(lineage));
    }

    /** Interprets an ALTER statement, and asks for a snapshot if the statement does not fit the known columns. */
    private static <T> T asked(TableState table, Supplier<T> question) {
        try {
            return question.get();
        } catch (IllegalArgumentException e) {
            throw TableException.reload(table.table(), String.valueOf(e.getMessage()));
        }
    }

    /** Begins a generation that keeps the table's rows under a new spec, unless nothing has changed. */
    private void inherit(TableChanges changes, long offset, ColumnLineage lineage, Ddl.Altered altered) {
        TableId table = changes.generation().table();
        ColumnRule rule = rules.of(table);
        ColumnSelection choice = rule.choose(
                        altered.sourceSchema().schema().names(),
                        changes.columnSelection().after(lineage))
                .withFormerNames(lineage);
        SchemaEvolution evolution = new SchemaEvolution(
                table, spec(changes), rule.define(altered.sourceSchema(), choice), lineage, altered);
        evolution.requirePossible();
        if (evolution.changesAnything()) {
            ReplicationSpec heir = evolution.heir();
            Generation next = prepare(changes.generation(), heir);
            specs.remove(changes.generation());
            specs.put(next, heir);
            changes.alter(new PendingSchemaChange(next, lastCommit.get(), offset), heir);
        }
        changes.choose(choice);
    }

    /**
     * Creates the next generation's journal. Its number is claimed in the state first, so that the staging cleaner
     * does not mistake the new journal for an obsolete one.
     */
    private Generation prepare(Generation present, ReplicationSpec heir) {
        ConnectorState claimed = store.update(state -> state.epoch() == epoch && state.isCapturing(present)
                ? state.change(present, TableState::claimNext)
                : state);
        if (claimed.epoch() != epoch || !claimed.isCapturing(present)) {
            throw new UnavailableException("The state changed while " + present.table()
                    + " was being altered. The log is read again from the checkpoint");
        }
        Generation next = claimed.at(present).orElseThrow().newestClaim();
        try {
            destination.staging().prepare(next, heir);
        } finally {
            // If the table was stopped meanwhile, the staging cleaner may have run before the journal existed.
            if (!store.read().isCapturing(next)) {
                destination.staging().retire(next);
            }
        }
        return next;
    }

    ReplicationSpec spec(TableChanges changes) {
        return specs.computeIfAbsent(changes.generation(), destination.control()::spec);
    }

    ColumnRule rule(TableId table) {
        return rules.of(table);
    }

    private void refreshWarnings(TableState table, TableChanges changes) {
        if (table.capturing()) {
            List<String> warnings = source.catalog()
                    .warnings(table.table(), changes.columnSelection().key());
            buffer.tell(table.table(), warned -> warned.withNotes(notes -> notes.withWarnings(warnings)));
        }
    }
}
