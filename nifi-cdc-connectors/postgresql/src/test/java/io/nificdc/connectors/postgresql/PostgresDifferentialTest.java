package io.nificdc.connectors.postgresql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.servers.copy.DuckDbCopy;
import io.nificdc.servers.postgresql.LocalPostgres;
import io.nificdc.testkit.source.SharedPostgres;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random tables, values, writes, DDL and restarts. The server is compared with a copy that followed its log, and with a fresh snapshot. */
@Tag("integration")
class PostgresDifferentialTest {
    private static final List<String> TYPES = List.copyOf(PostgresTypes.VALUES.keySet());

    @TempDir
    Path folder;

    private Random random;
    private int names;

    private record Field(String name, String type) {}

    @Test
    void randomTablesEndEqualOnBothPaths() throws Exception {
        run(SharedPostgres.server(), 1);
    }

    @ParameterizedTest
    @ValueSource(longs = {2, 3, 4, 5, 6, 7})
    @Tag("long")
    void andSoDoMoreOnTheOldestAndTheNewestVersion(long seed) throws Exception {
        run(seed % 2 == 0 ? SharedPostgres.oldest() : SharedPostgres.server(), seed);
    }

    private void run(LocalPostgres postgres, long seed) throws Exception {
        random = new Random(seed);
        try (PostgresPipeline pipeline = new PostgresPipeline(folder, postgres)) {
            pipeline.chunkRows = 7;
            // The newest 12 on conda-forge crashes as it decodes a delete that follows a rewrite in one transaction.
            String afterDdl = pipeline.version() == 12 ? "; COMMIT" : "";
            pipeline.execute(PostgresTypes.DEFINITIONS);
            Map<String, List<Field>> tables = new TreeMap<>();
            for (String kind : List.of("plain", "full", "indexed", "keyless", "parted")) {
                tables.put("t_" + kind, create(pipeline, kind));
            }
            for (int round = 0; round < 10; round++) {
                for (int step = 0; step < 25; step++) {
                    String table = pick(List.copyOf(tables.keySet()));
                    List<Field> fields = tables.get(table);
                    pipeline.execute(Stream.generate(() ->
                                    random.nextInt(14) == 0 ? ddl(table, fields) + afterDdl : write(table, fields))
                            .limit(1 + random.nextInt(3))
                            .collect(joining("; ")));
                    switch (random.nextInt(12)) {
                        case 0, 1 -> pipeline.runUntil(() -> true);
                        case 2 -> pipeline.restart();
                        default -> {}
                    }
                }
                pipeline.repeatsBatches = random.nextBoolean();
                pipeline.pace = Duration.ofMinutes(10);
                pipeline.assertCopied();
            }
            assertThat(pipeline.reports)
                    .noneMatch(report -> report.contains("does not have") || report.contains("FAILED"));
            assertThat(pipeline.state().tables().values().stream()
                            .mapToLong(table -> table.generation().number()
                                    - pipeline.snapshots(table.table().name()))
                            .sum())
                    .as("alterations in place")
                    .isPositive();
            pipeline.clearState();
            pipeline.copy = new DuckDbCopy(folder.resolve("fresh.duckdb"));
            pipeline.assertCopied();
        }
    }

    private List<Field> create(PostgresPipeline pipeline, String kind) throws SQLException {
        String table = "t_" + kind;
        List<Field> fields = Stream.generate(this::newField).limit(4).collect(Collectors.toCollection(ArrayList::new));
        pipeline.execute("CREATE TABLE " + table + " (id int NOT NULL, body text"
                + fields.stream()
                        .map(field -> ", " + field.name + " " + field.type)
                        .collect(joining())
                + switch (kind) {
                    case "plain" -> ", size int GENERATED ALWAYS AS (length(body) + id) STORED, PRIMARY KEY (id))";
                    case "full" -> ", PRIMARY KEY (id)); ALTER TABLE t_full REPLICA IDENTITY FULL";
                    case "indexed" ->
                        ", UNIQUE (id)); ALTER TABLE t_indexed REPLICA IDENTITY USING INDEX t_indexed_id_key";
                    case "keyless" -> "); ALTER TABLE t_keyless REPLICA IDENTITY FULL";
                    default ->
                        ", PRIMARY KEY (id)) PARTITION BY RANGE (id); CREATE TABLE low PARTITION OF t_parted FOR VALUES FROM (0) TO (15); CREATE TABLE high PARTITION OF t_parted DEFAULT";
                });
        pipeline.execute(Stream.generate(() -> insert(table, fields)).limit(20).toArray(String[]::new));
        return fields;
    }

    private Field newField() {
        return new Field("c" + names++, pick(TYPES));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String value(Field field) {
        return random.nextInt(6) == 0 ? "NULL" : pick(PostgresTypes.VALUES.get(field.type));
    }

    /** Mostly so long that it is stored apart. */
    private String body() {
        return "(SELECT string_agg(md5((" + random.nextInt(3) + " + n)::text), '') FROM generate_series(1, "
                + (random.nextInt(4) == 0 ? 1 : 200) + ") AS n)";
    }

    private String insert(String table, List<Field> fields) {
        return "INSERT INTO " + table + " (id, body"
                + fields.stream().map(field -> ", " + field.name).collect(joining()) + ") VALUES (" + random.nextInt(30)
                + ", " + body()
                + fields.stream().map(field -> ", " + value(field)).collect(joining()) + ") ON CONFLICT DO NOTHING";
    }

    private String write(String table, List<Field> fields) {
        Field field = pick(fields);
        int id = random.nextInt(30);
        String some = " WHERE id % 5 = " + random.nextInt(5);
        return switch (random.nextInt(8)) {
            case 0 -> "DELETE FROM " + table + " WHERE id = " + id;
            case 1 -> "UPDATE " + table + " SET body = " + body() + some;
            case 2 ->
                "UPDATE " + table + " SET id = " + id + " WHERE id = " + random.nextInt(30)
                        + " AND NOT EXISTS (SELECT FROM " + table + " WHERE id = " + id + ")";
            case 3, 4 -> "UPDATE " + table + " SET " + field.name + " = " + value(field) + some;
            default -> insert(table, fields);
        };
    }

    private String ddl(String table, List<Field> fields) {
        String alter = "ALTER TABLE " + table;
        int place = random.nextInt(fields.size());
        Field field = fields.get(place);
        Field other = newField();
        switch (random.nextInt(fields.size() > 2 ? 8 : 6)) {
            case 0 -> {
                return "TRUNCATE " + table;
            }
            case 1 -> {
                fields.set(place, new Field(other.name, field.type));
                return alter + " RENAME " + field.name + " TO " + other.name;
            }
            case 2 -> {
                return alter + " ALTER " + field.name + " TYPE " + field.type + " USING (" + value(field) + ")::"
                        + field.type;
            }
            case 6 -> {
                return alter + " DROP " + field.name + ", ADD " + field.name + " " + field.type;
            }
            case 7 -> {
                fields.remove(place);
                return alter + " DROP " + field.name;
            }
            default -> {
                fields.add(other);
                return alter + " ADD " + other.name + " " + other.type + " DEFAULT (" + value(other) + ")";
            }
        }
    }
}
