package io.nificdc.core.simulation;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.core.destination.Batch;
import io.nificdc.core.destination.Catalog;
import io.nificdc.core.destination.Destination;
import io.nificdc.core.destination.Judgement;
import io.nificdc.core.destination.Merge;
import io.nificdc.core.destination.Purge;
import io.nificdc.core.destination.Receipt;
import io.nificdc.core.destination.StagingTable;
import io.nificdc.core.destination.Status;
import io.nificdc.core.model.Cascade;
import io.nificdc.core.model.Check;
import io.nificdc.core.model.ColumnType;
import io.nificdc.core.model.Damage;
import io.nificdc.core.model.Definition;
import io.nificdc.core.model.Generation;
import io.nificdc.core.model.Position;
import io.nificdc.core.model.RowReader;
import io.nificdc.core.model.StoredColumns;
import io.nificdc.core.model.TableException;
import io.nificdc.core.model.TableId;
import io.nificdc.core.model.UnavailableException;
import io.nificdc.core.model.ValueRange;
import io.nificdc.core.rules.DeleteRules;
import io.nificdc.core.rules.RememberedRules;
import io.nificdc.core.simulation.ModelJournal.Change;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The destination contract in memory. It does as it is told, and guards nothing that the core must guard. */
final class ModelDestination implements Destination {
    /** A destination table's live rows, and the position that it was last merged to. */
    record Copy(Map<Long, Long> rows, Position position) {}

    private final Map<Generation, ModelJournal> journals = new LinkedHashMap<>();
    private final Map<Generation, Map<Long, Long>> loads = new HashMap<>();
    private final Map<Generation, Long> watermarks = new HashMap<>();
    private final Map<TableId, Copy> copies = new HashMap<>();
    private final Map<Generation, Definition> everPrepared = new HashMap<>();
    private final Map<TableId, Integer> owned = new TreeMap<>();
    /** Keys whose rows somebody has edited by hand. A change or a repair that writes the row mends it. */
    private final Map<TableId, Set<Long>> edited = new HashMap<>();

    /** Whether every table must be copied under a filter, and with Hard deletes. */
    boolean expectsPrivacyRules;

    /** Whether a copy can differ from its source without an edit, as the log lacks some changes. */
    boolean expectsDifferences;

    /** Whether a merge has raised a doubt itself since the status view was last written. */
    boolean hasUnreportedDoubt;

    private final Map<TableId, Damage> damage = new HashMap<>();
    private final Map<TableId, Set<Long>> leftToTheNextMerge = new HashMap<>();
    private final Map<String, Integer> events = new TreeMap<>();

    private RememberedRules rules = RememberedRules.NONE;

    private String installation;
    private long merges;
    private long watermark;
    private Position position;
    private int calls;
    private boolean isTidy;

    Map<TableId, Copy> copies() {
        return copies;
    }

    Position position() {
        return position;
    }

    boolean hasPublished(Generation generation) {
        return watermarks.containsKey(generation);
    }

    Set<Generation> journals() {
        return journals.keySet();
    }

    Set<Generation> loadTables() {
        return loads.keySet();
    }

    /** How often it has been woken. */
    int calls() {
        return calls;
    }

    boolean isTidy() {
        return isTidy;
    }

    Map<String, Integer> events() {
        return events;
    }

    /** The keys that a repair has left to a change which waits in the journal, and so are right only after the next merge. */
    Set<Long> leftToTheNextMerge(TableId table) {
        return leftToTheNextMerge.computeIfAbsent(table, unused -> new TreeSet<>());
    }

    Set<Long> edited(TableId table) {
        return edited.computeIfAbsent(table, unused -> new TreeSet<>());
    }

    /** As when somebody deletes the file. */
    void wipe() {
        Stream.of(journals, loads, watermarks, copies, owned, edited, damage).forEach(Map::clear);
        rules = RememberedRules.NONE;
        position = null;
        installation = null;
        merges = 0;
        watermark = 0;
    }

    @Override
    public String uri() {
        return "model";
    }

    @Override
    public List<Check> check() {
        return List.of();
    }

    @Override
    public ValueRange valueRange() {
        return ValueRange.WIDE;
    }

    @Override
    public boolean hasVanished() {
        return installation == null;
    }

    @Override
    public Optional<Catalog> catalog() {
        calls++;
        NavigableSet<Generation> generations = new TreeSet<>(journals.keySet());
        return Optional.ofNullable(installation)
                .map(id -> new Catalog(
                        id, merges, watermark, position, generations, generations, Map.copyOf(watermarks), null));
    }

    @Override
    public boolean isAbandoned() {
        return false;
    }

    @Override
    public void install(String id) {
        calls++;
        installation = Objects.requireNonNullElse(installation, id);
    }

    @Override
    public void prepare(Generation generation, Definition definition) {
        calls++;
        if (installation == null) {
            throw new UnavailableException("no control tables");
        }
        assertThat(everPrepared.put(generation, definition))
                .as("a generation is never reused")
                .isNull();
        assertThat(definition.choice().rule() != 0)
                .as("a filter is never forgotten")
                .isEqualTo(expectsPrivacyRules);
        journals.put(generation, new ModelJournal());
        owned.putIfAbsent(generation.table(), 0);
        if (definition.inheritance() == null) {
            loads.put(generation, new HashMap<>());
        }
    }

    @Override
    public void takeOver(String earlier, String id) {
        calls++;
        if (earlier.equals(installation)) {
            installation = id;
        }
    }

    /** A new state knows nothing of the names that have been used. */
    void forgetRetiredGenerations() {
        everPrepared.keySet().retainAll(journals.keySet());
    }

    @Override
    public Map<TableId, Integer> ownedTables() {
        calls++;
        return new TreeMap<>(owned);
    }

    @Override
    public RememberedRules rememberedRules() {
        calls++;
        return rules;
    }

    @Override
    public void remember(String id, RememberedRules present) {
        calls++;
        rules = id.equals(installation) ? present : rules;
    }

    @Override
    public StoredColumns storedColumns(TableId table) {
        calls++;
        return StoredColumns.NONE;
    }

    @Override
    public List<String> storedFields(TableId table, List<String> paths) {
        throw new AssertionError("no table has documents");
    }

    @Override
    public boolean purge(Purge purge) {
        calls++;
        return true;
    }

    @Override
    public void renew(Generation generation, Definition definition, OptionalLong current) {
        calls++;
        if (!copies.containsKey(generation.table())) {
            throw TableException.reload(generation.table(), "its table is gone");
        }
        everPrepared.putIfAbsent(generation, definition);
        journals.putIfAbsent(generation, new ModelJournal());
        watermarks.putIfAbsent(generation, current.orElseThrow());
    }

    @Override
    public Optional<List<String>> compare(Generation generation, Definition definition) {
        throw new AssertionError("every table has a snapshot");
    }

    @Override
    public void own(Generation generation, Definition definition) {
        throw new AssertionError("every table has a snapshot");
    }

    @Override
    public void adopt(Generation generation, Definition definition) {
        throw new AssertionError("every table has a snapshot");
    }

    @Override
    public void archive(Generation generation, Instant time) {
        throw new AssertionError("the source loses nothing");
    }

    @Override
    public Definition definition(Generation generation) {
        calls++;
        existing(journals, generation);
        return everPrepared.get(generation);
    }

    @Override
    public Receipt append(StagingTable table, Batch batch) {
        calls++;
        try (RowReader rows = batch.open()) {
            while (rows.nextRow()) {
                if (table.role() == StagingTable.Role.LOAD) {
                    existing(loads, table.generation()).put(number(rows), value(rows, table.generation()));
                } else {
                    existing(journals, table.generation())
                            .add(new Change(
                                    number(rows),
                                    number(rows),
                                    rows.nextIsNull() ? null : rows.readBoolean(),
                                    number(rows),
                                    value(rows, table.generation())));
                }
            }
            return Receipt.DURABLE;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** It goes by the type that the generation was prepared with, so a batch of another type shows as a wrong value. */
    private Long value(RowReader rows, Generation generation) throws IOException {
        if (!everPrepared.get(generation).schema().columns().getLast().type().equals(ColumnType.TEXT)) {
            return number(rows);
        }
        return rows.nextIsNull() ? null : Long.valueOf(new String(rows.readBytes(), US_ASCII));
    }

    private static Long number(RowReader rows) throws IOException {
        return rows.nextIsNull() ? null : rows.readLong();
    }

    private static <T> T existing(Map<Generation, T> tables, Generation generation) {
        if (!tables.containsKey(generation)) {
            throw TableException.reload(generation.table(), "a staging table is gone");
        }
        return tables.get(generation);
    }

    @Override
    public Optional<List<Merge.Result>> apply(Merge merge) {
        calls++;
        if (!isExpected(merge)) {
            return Optional.empty();
        }
        long upTo = merge.upTo().offset();
        assertThat(upTo).as("the watermark moves only forward").isGreaterThanOrEqualTo(watermark);
        Map<TableId, Merged> merged = new TreeMap<>();
        // Each parent's name comes before its child's.
        merge.steps().stream()
                .sorted(Comparator.comparing(step -> step.generation().table()))
                .forEach(step -> merged.put(step.generation().table(), merge(step, merge, merged)));
        // Other tasks may have run while a doubt was stored.
        if (!isExpected(merge)
                || !journals.keySet()
                        .containsAll(merge.steps().stream()
                                .map(Merge.Step::generation)
                                .toList())) {
            return Optional.empty();
        }
        merges++;
        isTidy = false;
        watermark = upTo;
        position = merge.upTo();
        return Optional.of(merged.values().stream().map(table -> commit(table)).toList());
    }

    private boolean isExpected(Merge merge) {
        return merge.installation().equals(installation) && merge.mergesBefore() == merges;
    }

    private record Merged(Merge.Step step, Map<Long, Long> rows, List<Change> changes) {
        List<Change> derived() {
            return changes.stream().filter(Change::isDerived).toList();
        }
    }

    private Merged merge(Merge.Step step, Merge merge, Map<TableId, Merged> parents) {
        ModelJournal journal = existing(journals, step.generation());
        TableId table = step.generation().table();
        long upTo = merge.upTo().offset();
        checkStep(step, journal);
        Map<Long, Long> rows =
                new HashMap<>(step.publishes() ? existing(loads, step.generation()) : copies.get(table).rows);
        if (step.opening() instanceof Merge.Opening.Alteration) {
            rows.replaceAll((key, old) -> Long.valueOf(
                    everPrepared.get(step.generation()).inheritance().defaults().get("v")));
        }
        List<Change> deletedParents = new ArrayList<>();
        for (Cascade.Span span : merge.cascades().into(table)) {
            if (!span.overlaps(step.after(), upTo)) {
                continue;
            }
            if (journal.isTruncated(step.after(), upTo)) {
                doubt(merge, table, "it was truncated at about the same time");
            } else if (span.direct()) {
                journal.between(step.after(), upTo).stream()
                        .filter(Change::isParentKey)
                        .forEach(deletedParents::add);
            } else {
                deletedParents.addAll(parents.get(span.cascade().parent()).derived());
            }
        }
        if (step.judgement() != null
                && step.judgement().repairs()
                && merge.cascades().into(table).stream()
                        .anyMatch(span -> span.overlaps(step.judgement().start(), upTo))) {
            doubt(merge, table, "it was being repaired at the time");
        }
        return new Merged(step, rows, journal.applyTo(rows, step.after(), upTo, deletedParents));
    }

    private void checkStep(Merge.Step step, ModelJournal journal) {
        if (step.canCountRows()) {
            assertThat(journal.between(step.sent().after(), step.lastChange()).size())
                    .as("the state never counts more rows than a journal has")
                    .isGreaterThanOrEqualTo((int) step.sent().rows());
        }
        assertThat(step.deletes().strategy() == DeleteRules.Strategy.HARD)
                .as("Hard deletes are never forgotten")
                .isEqualTo(expectsPrivacyRules);
        assertThat(step.opening() instanceof Merge.Opening.None)
                .as("a snapshot or an alteration is applied once")
                .isEqualTo(hasPublished(step.generation()));
    }

    private void doubt(Merge merge, TableId table, String obstacle) {
        hasUnreportedDoubt = true;
        merge.cascades().listener().doubt(table, obstacle);
    }

    private Merge.Result commit(Merged merged) {
        Merge.Step step = merged.step;
        TableId table = step.generation().table();
        ModelJournal journal = journals.get(step.generation());
        merged.changes.forEach(change -> edited(table).remove(change.key()));
        merged.changes.forEach(change -> leftToTheNextMerge(table).remove(change.key()));
        merged.derived().forEach(journal::add);
        events.merge("rows deleted by cascades", merged.derived().size(), Integer::sum);
        Judgement.Finding finding = step.judgement() == null ? null : judge(step, merged.rows);
        copies.put(table, new Copy(merged.rows, position));
        owned.put(table, step.generation().number());
        watermarks.put(step.generation(), watermark);
        journal.prune(step.kept(), watermark);
        return new Merge.Result(table, step.publishes(), 0, merged.rows.size(), finding);
    }

    private Judgement.Finding judge(Merge.Step step, Map<Long, Long> rows) {
        Judgement judgement = step.judgement();
        ModelJournal journal = journals.get(step.generation());
        Map<Long, Long> read = journal.rowsOf(judgement);
        if (journal.isTruncated(judgement.start(), watermark) || read.size() < judgement.rows()) {
            return null;
        }
        Set<Long> busy = journal.keysChangedAfter(judgement.start());
        Predicate<Long> isJudged = key -> !busy.contains(key) && ModelSource.isWithin(judgement.ranges(), key);
        Set<Long> differing = Stream.concat(read.keySet().stream(), rows.keySet().stream())
                .filter(key -> isJudged.test(key) && !Objects.equals(read.get(key), rows.get(key)))
                .collect(toSet());
        if (!expectsDifferences) {
            assertThat(differing).as("a row in flight is not judged").isEmpty();
        }
        Set<Long> spoiled = edited(step.generation().table());
        List<Long> changed = spoiled.stream().filter(isJudged).toList();
        if (judgement.repairs()) {
            leftToTheNextMerge(step.generation().table()).addAll(journal.keysChangedAfter(watermark));
            changed.forEach(spoiled::remove);
            differing.forEach(key -> rows.compute(key, (same, old) -> read.get(key)));
            events.merge("repaired rows", differing.size(), Integer::sum);
        }
        events.merge(judgement.ranges().isEmpty() ? "comparisons" : "comparisons of ranges", 1, Integer::sum);
        return new Judgement.Finding(read.size(), 0, changed.size() + differing.size(), 0, Map.of());
    }

    @Override
    public void report(Status status) {
        calls++;
        if (status.installation().equals(installation)) {
            if (status.whole()) {
                damage.clear();
            }
            status.rows().forEach(row -> damage.put(row.table(), row.damage()));
            hasUnreportedDoubt = false;
        }
    }

    @Override
    public Map<TableId, Damage> damage() {
        if (damage.values().stream().anyMatch(known -> known.doubt() != null)) {
            events.merge("doubts handed on", 1, Integer::sum);
        }
        return Map.copyOf(damage);
    }

    @Override
    public Rehearsal rehearse() {
        throw new AssertionError("nobody checks the set-up");
    }

    @Override
    public void tidy() {
        calls++;
        isTidy = true;
    }

    @Override
    public void dropLoadTable(Generation generation) {
        calls++;
        loads.remove(generation);
    }

    @Override
    public void retire(Generation generation) {
        calls++;
        Stream.of(journals, loads, watermarks).forEach(tables -> tables.remove(generation));
    }

    @Override
    public void close() {}
}
