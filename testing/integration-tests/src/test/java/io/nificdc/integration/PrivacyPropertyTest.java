package io.nificdc.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.engine.state.TablePhase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Random rule edits, DDL, restarts, list changes and reinstalls. Whenever a column comes to be excluded, its rows get a
 * value of their own, which must then be found in no batch and no table until the column is released. One that is
 * excluded by name must be gone altogether.
 */
class PrivacyPropertyTest extends PrivacyFixture {
    private static final List<String> TABLES = List.of("left_side", "right_side");
    private static final List<String> NAMES =
            List.of("ssn", "salary", "email", "phone", "note", "city", "tax", "birthday", "colour", "weight");
    private static final int ACTIONS = 30;

    /** A column through all its names. */
    private static final class Cell {
        String name;
        String value = "plain";

        /** Whether its table has replicated while it was excluded. From then on only a release lets it in. */
        boolean wasKeptOut;

        Cell(String name) {
            this.name = name;
        }

        boolean isSecret() {
            return !value.equals("plain");
        }
    }

    /** @param table null for a pattern that selects all */
    private record Entry(String table, String field, List<String> names) {
        boolean selects(String other) {
            return table == null || table.equals(other);
        }

        boolean excludes(String column) {
            return switch (field) {
                case "excluded" -> names.contains(column);
                case "excludedPattern" -> column.startsWith(names.getFirst().substring(0, 1));
                case "included" -> !names.contains(column);
                default -> false;
            };
        }

        String json() {
            String value = field.equals("excludedPattern")
                    ? "'" + names.getFirst().charAt(0) + ".*'"
                    : Stream.concat(names.stream(), Stream.of("id").filter(key -> field.equals("included")))
                            .collect(joining("', '", "['", "']"));
            return "{schema: '$', " + (table == null ? "tablePattern: '.*'" : "table: '" + table + "'") + ", " + field
                    + ": " + value + ", optional: true}";
        }
    }

    private final Map<String, List<Cell>> tables = new TreeMap<>();
    private final Set<String> listed = new TreeSet<>(TABLES);
    private final List<Entry> entries = new ArrayList<>();
    private final List<String> history = new ArrayList<>();
    private Random random;
    private int secrets;
    private int lastId = 1;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void noExcludedValueGetsOut(long seed) throws Exception {
        run(seed);
    }

    @ParameterizedTest
    @MethodSource
    @Tag("long")
    void norWithManyMoreSeeds(long seed) throws Exception {
        run(seed);
    }

    static LongStream norWithManyMoreSeeds() {
        return LongStream.range(4, 4 + Long.getLong("privacy.seeds", 20));
    }

    private void run(long seed) throws Exception {
        random = new Random(new SplittableRandom(seed).nextLong());
        for (String table : TABLES) {
            tables.put(table, new ArrayList<>());
            execute("CREATE TABLE " + table + " (id INT PRIMARY KEY); INSERT INTO " + table + " VALUES (1)");
            for (int i = 0; i < 4; i++) {
                addColumn(table);
            }
        }
        list();
        entries.add(new Entry(null, "excluded", List.of(anyOf(tables.get(TABLES.getFirst())).name)));
        applyEntries();
        markSecrets();
        runAndSearch();
        for (int action = 0; action < ACTIONS; action++) {
            act(anyOf(TABLES));
            markSecrets();
            if (random.nextInt(3) > 0) {
                runAndSearch();
            }
        }
        runAndSearch();
        assertThat(secrets).isPositive();

        // Nothing is stuck: releasing every name gives an exact copy.
        entries.clear();
        TABLES.forEach(table -> entries.add(new Entry(table, "released", NAMES)));
        applyEntries();
        listed.addAll(TABLES);
        list();
        pipeline.skip(Duration.ofHours(2));
        settle();
        pipeline.assertCopied();
    }

    private void act(String table) throws Exception {
        List<Cell> cells = tables.get(table);
        Cell cell = anyOf(cells);
        switch (random.nextInt(14)) {
            case 0, 1, 2 -> addEntry(table, cells);
            case 3 -> {
                if (!entries.isEmpty()) {
                    entries.remove(anyOf(entries));
                }
                applyEntries();
            }
            case 4 -> {
                history.add("empty the parameter");
                // Entries that the connector has never seen cannot be remembered.
                runAndSearch();
                filters("");
            }
            case 5, 6 -> {
                String old = cell.name;
                cell.name = freeName(table);
                execute("ALTER TABLE " + table + " RENAME COLUMN " + old + " TO " + cell.name);
            }
            case 7 -> swapNames(table, cell, anyOf(cells));
            case 8 -> {
                if (cells.size() > 3) {
                    cells.remove(cell);
                    execute("ALTER TABLE " + table + " DROP " + cell.name);
                } else {
                    addColumn(table);
                }
            }
            case 9 -> replaceWithCopy(table, cell);
            case 10, 11 -> {
                if (!listed.remove(table)) {
                    listed.add(table);
                }
                list();
            }
            case 12 -> {
                history.add("reinstall");
                reinstall();
            }
            default ->
                execute("INSERT INTO " + table + " SELECT " + ++lastId + ", "
                        + cells.stream().map(each -> each.name).collect(joining(", ")) + " FROM " + table + " LIMIT 1");
        }
    }

    private void addEntry(String table, List<Cell> cells) {
        String field = anyOf(List.of("excluded", "excluded", "excludedPattern", "included", "released", "released"));
        List<String> names = Stream.generate(() -> anyOf(cells).name)
                .limit(field.equals("included") ? 4 : 1)
                .distinct()
                .toList();
        entries.add(new Entry(!field.equals("included") && random.nextInt(3) == 0 ? null : table, field, names));
        applyEntries();
    }

    private void applyEntries() {
        String json = entries.stream().map(Entry::json).collect(joining(", ", "[", "]"));
        history.add(json);
        filters(json);
    }

    private void list() {
        history.add("list " + listed);
        pipeline.restart();
        pipeline.regex = "";
        pipeline.names =
                listed.stream().map(table -> pipeline.table(table).toString()).collect(joining(","));
    }

    private void addColumn(String table) throws Exception {
        Cell added = new Cell(freeName(table));
        tables.get(table).add(added);
        execute("ALTER TABLE " + table + " ADD " + added.name + " VARCHAR(20) DEFAULT 'plain'");
    }

    private void swapNames(String table, Cell one, Cell other) throws Exception {
        if (one != other) {
            execute("ALTER TABLE %s RENAME COLUMN %s TO %s, RENAME COLUMN %3$s TO %2$s"
                    .formatted(table, one.name, other.name));
            String name = one.name;
            one.name = other.name;
            other.name = name;
        }
    }

    /** Renames a column as a migration tool does, so that no statement on the table tells of it. */
    private void replaceWithCopy(String table, Cell renamed) throws Exception {
        runAndSearch();
        String old = renamed.name;
        renamed.name = freeName(table);
        execute(
                "CREATE TABLE shadow LIKE %s; INSERT INTO shadow SELECT * FROM %1$s; ALTER TABLE shadow RENAME COLUMN %s TO %s; RENAME TABLE %1$s TO old, shadow TO %1$s; DROP TABLE old"
                        .formatted(table, old, renamed.name));
        markSecrets();
        runAndSearch();
    }

    private String freeName(String table) {
        return anyOf(NAMES.stream()
                .filter(name -> tables.get(table).stream().noneMatch(cell -> cell.name.equals(name)))
                .toList());
    }

    private void markSecrets() throws Exception {
        for (String table : TABLES) {
            List<Entry> own =
                    entries.stream().filter(entry -> entry.selects(table)).toList();
            for (Cell cell : tables.get(table)) {
                boolean released = own.stream()
                        .anyMatch(entry -> entry.field.equals("released") && entry.names.contains(cell.name));
                cell.wasKeptOut &= !released;
                boolean secret =
                        cell.wasKeptOut || (!released && own.stream().anyMatch(entry -> entry.excludes(cell.name)));
                if (secret != cell.isSecret()) {
                    cell.value = secret ? "hidden" + ++secrets + "!" : "plain";
                    execute("UPDATE " + table + " SET " + cell.name + " = '" + cell.value + "'");
                }
            }
        }
    }

    private void runAndSearch() throws Exception {
        history.add("run");
        // Tables that are read again often would pause.
        pipeline.skip(Duration.ofHours(2));
        batches.clear();
        settle();
        pipeline.runUntil(() -> pipeline.state().tables().values().stream()
                .allMatch(table -> table.phase() == TablePhase.INCREMENTAL_REPLICATION
                        || table.notes().obstacle() != null));
        settle();
        String found = everything() + " " + batches;
        for (String table : TABLES) {
            for (Cell cell : tables.get(table)) {
                if (cell.isSecret()) {
                    assertThat(found.contains(cell.value))
                            .as(() -> table + "." + cell.name + " got out after:\n" + String.join("\n", history))
                            .isFalse();
                    assertErasedIfNamed(table, cell);
                    cell.wasKeptOut |= pipeline.viewState(table).startsWith("INCREMENTAL");
                }
            }
        }
    }

    private void assertErasedIfNamed(String table, Cell cell) throws Exception {
        if (entries.stream()
                .anyMatch(
                        entry -> entry.selects(table) && entry.field.equals("excluded") && entry.excludes(cell.name))) {
            assertThat(pipeline.query("SELECT table_name FROM information_schema.columns WHERE table_name LIKE '"
                            + table + "%' AND column_name LIKE '" + cell.name + "%'"))
                    .as(() -> "tables that keep " + cell.name + " after:\n" + String.join("\n", history))
                    .isEmpty();
        }
    }

    private void execute(String sql) throws Exception {
        history.add(sql);
        pipeline.execute(sql);
    }

    private <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
