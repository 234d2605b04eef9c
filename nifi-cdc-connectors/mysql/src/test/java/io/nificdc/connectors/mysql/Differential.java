package io.nificdc.connectors.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.servers.copy.Comparison;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Changes random tables at random, and compares the server with a copy that followed its log and with one that a snapshot has just made. */
final class Differential {
    private static final int TABLES = 10;
    private static final int STATEMENTS_PER_ROUND = 90;
    private static final int ROUNDS_PER_SNAPSHOT = 5;
    private static final int MAX_COLUMNS = 9;

    private record Field(String name, String type, boolean key) {}

    private final MySqlPipeline pipeline;
    private final Path folder;
    private final long seed;
    private final Random random;
    private final RandomSql sql;
    private final Map<String, Long> counts = new TreeMap<>();
    private final Map<String, List<String>> recentDdl = new TreeMap<>();
    private final Map<String, Long> unconfirmedAlters = new HashMap<>();
    private Session session;

    Differential(MySqlPipeline pipeline, Path folder, long seed) {
        this.pipeline = pipeline;
        this.folder = folder;
        this.seed = seed;
        this.random = new Random(seed);
        this.sql = new RandomSql(random, pipeline.mysql.isMariaDb());
        pipeline.chunkRows = 7;
        pipeline.pace = Duration.ofMinutes(10);
    }

    /** Returns how often each thing happened. */
    Map<String, Long> run(int rounds) throws Exception {
        try (Session opened = pipeline.mysql.admin()) {
            session = opened;
            session.execute("USE " + pipeline.database);
            for (int table = 0; table < TABLES; table++) {
                create("t" + table);
            }
            for (int round = 0; round <= rounds; round++) {
                playRound(round > 0);
                compare(pipeline, "log");
                if (round % ROUNDS_PER_SNAPSHOT == 0 && round > 0) {
                    try (MySqlPipeline fresh = new MySqlPipeline(
                            Files.createTempDirectory(folder, "fresh"), pipeline.mysql, pipeline.database)) {
                        compare(fresh, "snapshot");
                    }
                }
            }
        }
        return counts;
    }

    private void playRound(boolean withDdl) throws Exception {
        pipeline.reports.clear();
        recentDdl.clear();
        unconfirmedAlters.clear();
        for (int i = 0; i < STATEMENTS_PER_ROUND; i++) {
            String table = "t" + random.nextInt(TABLES);
            attempt("SET sql_mode = " + sql.oneOf("''", "DEFAULT", "DEFAULT") + ", time_zone = "
                    + sql.oneOf("'+00:00'", "'+05:45'", "SYSTEM")
                    + (pipeline.mysql.isMariaDb()
                            ? ""
                            : ", binlog_row_value_options = " + sql.oneOf("''", "PARTIAL_JSON")
                                    + ", binlog_transaction_compression = " + sql.oneOf("OFF", "OFF", "ON")));
            int dice = random.nextInt(100);
            if (dice < 30 && withDdl) {
                ddl(table);
            } else if (dice < 98) {
                count(attempt(write(table)) ? "writes" : "statements that the server refused");
            } else {
                pipeline.runUntil(() -> true);
                if (random.nextBoolean()) {
                    pipeline.restart();
                }
            }
        }
    }

    private void compare(MySqlPipeline copy, String path) throws Exception {
        List<TableId> tables = copy.allTables();
        copy.catchUp(tables);
        copy.restart();
        for (Comparison table : copy.mysql.compare(copy.copy, tables)) {
            assertThat(table.differences())
                    .as(() -> "Seed " + seed + ", " + path + " path, " + table.table() + " after "
                            + recentDdl.get(table.table().name()) + "\n" + declaration(table.table()))
                    .isEmpty();
            counts.merge("rows compared on the " + path + " path", table.sourceRows(), Long::sum);
        }
        assertThat(copy.troubles).isEmpty();
        // MariaDB has syntax of its own, and lets a clause name a column that an earlier one has added. Both heal.
        assertThat(copy.reports.stream()
                        .filter(line -> line.matches(
                                        "(?s).*(other columns or another key|cannot be used|does not have|refused its merge|has failed).*")
                                || (line.matches("(?s).*(does not fit|has a statement).*") && !copy.mysql.isMariaDb()))
                        .map(line -> line + " after " + recentDdl.get(line.replaceFirst("(?s).*?\\.(t\\d) .*", "$1"))))
                .as("Seed %d: the log's own checks found what reading the DDL had missed", seed)
                .isEmpty();
        if (copy == pipeline && !recentDdl.isEmpty()) {
            counts.merge("heals", (long) copy.snapshotted().size(), Long::sum);
            unconfirmedAlters.keySet().removeAll(copy.snapshotted());
            unconfirmedAlters.values().forEach(alters -> counts.merge("ALTERs in place", alters, Long::sum));
        }
    }

    private String declaration(TableId table) {
        try {
            return session.query("SHOW CREATE TABLE " + table.name(), row -> row.getString(2))
                    .getFirst();
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    private void create(String table) throws SQLException {
        String key = sql.oneOf(
                "k INT PRIMARY KEY",
                "k INT PRIMARY KEY",
                "k VARCHAR(9) PRIMARY KEY",
                "k INT NOT NULL UNIQUE",
                "k SMALLINT, k2 CHAR(2), PRIMARY KEY (k2, k)",
                "c9 INT",
                "c9 INT");
        boolean created = false;
        while (!created) {
            created = attempt("CREATE TABLE " + table + " (" + key
                    + IntStream.range(0, 1 + random.nextInt(4))
                            .mapToObj(n -> ", c" + n + " " + sql.definition(sql.anyType()))
                            .collect(joining())
                    + ")" + sql.oneOf("", "", " CHARSET = latin1"));
        }
        count("tables");
    }

    private List<Field> fields(String table) throws SQLException {
        return session.query(
                "SELECT COLUMN_NAME, DATA_TYPE FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION",
                row -> new Field(
                        row.getString(1), row.getString(2), row.getString(1).startsWith("k")),
                table);
    }

    private String write(String table) throws SQLException {
        List<Field> fields = fields(table);
        Function<Field, String> value =
                field -> field.key ? Integer.toString(random.nextInt(60)) : sql.value(field.type);
        Field any = sql.oneOf(fields);
        String some = " ORDER BY RAND(" + random.nextInt(1000) + ") LIMIT " + (1 + random.nextInt(2));
        return switch (random.nextInt(6)) {
            case 0 -> "DELETE FROM " + table + some;
            case 1, 2 ->
                "UPDATE IGNORE " + table + " SET " + any.name + " = "
                        + (any.key ? value.apply(any) : sql.update(any.name, any.type)) + some;
            default -> {
                String row = fields.stream().map(value).collect(joining(", ", "(", ")"));
                yield sql.oneOf("INSERT IGNORE", "INSERT IGNORE", "REPLACE") + " INTO " + table + " VALUES " + row
                        + sql.oneOf("", "", ", " + row);
            }
        };
    }

    private void ddl(String table) throws SQLException {
        List<Field> fields = fields(table);
        int dice = random.nextInt(60);
        String statement = switch (dice) {
            case 0 -> "TRUNCATE " + table;
            case 1 -> "DROP TABLE " + table;
            case 2 -> "RENAME TABLE " + table + " TO spare, t0 TO " + table + ", spare TO t0";
            default ->
                "ALTER TABLE " + table + " "
                        + Stream.generate(() -> clause(fields))
                                .limit(sql.oneOf(List.of(1, 1, 1, 2, 3)))
                                .collect(joining(", "))
                        + sql.oneOf("", "", "", ", ALGORITHM = COPY");
        };
        if (!attempt(statement)) {
            count("statements that the server refused");
            return;
        }
        count(statement.replaceFirst(" .*", "s"));
        recentDdl
                .computeIfAbsent(table, unused -> new ArrayList<>())
                .add(session.queryText("SELECT LEFT(@@sql_mode, 4)") + " " + statement);
        if (dice == 1) {
            create(table);
        } else if (dice > 2) {
            unconfirmedAlters.merge(table, 1L, Long::sum);
        }
    }

    private String clause(List<Field> fields) {
        Field any = sql.oneOf(fields);
        Field other = sql.oneOf(fields);
        String fresh = (any.key ? "k" : "c") + random.nextInt(12);
        String place = sql.oneOf("", "", "", " FIRST", " AFTER " + other.name);
        String alike = any.key
                ? sql.oneOf("BIGINT NOT NULL", "INT UNSIGNED NOT NULL", "VARCHAR(20) NOT NULL")
                : sql.definition(sql.typeLike(any.type));
        return switch (random.nextInt(fields.size() < MAX_COLUMNS ? 0 : 6, 18)) {
            case 0, 1, 2, 3, 4, 5 -> "ADD c" + random.nextInt(12) + " " + sql.definition(sql.anyType()) + place;
            case 6, 7, 8 -> "DROP " + (any.key && random.nextInt(5) > 0 ? "c0" : any.name);
            case 9 -> "RENAME COLUMN " + any.name + " TO " + fresh;
            case 10 ->
                any.key != other.key
                        ? "FORCE"
                        : "RENAME COLUMN " + any.name + " TO " + other.name + ", RENAME COLUMN " + other.name + " TO "
                                + any.name;
            case 11, 12, 13 -> "MODIFY " + any.name + " " + alike + place;
            case 14 -> "CHANGE " + any.name + " " + fresh + " " + alike + place;
            case 15 -> "MODIFY " + any.name + " " + (any.key ? alike : sql.definition(sql.anyType()));
            case 16 ->
                sql.oneOf("CONVERT TO CHARACTER SET ", "DEFAULT CHARSET = ")
                        + sql.oneOf("utf8mb4", "utf8mb4", "latin1");
            default ->
                sql.oneOf(
                        "ADD INDEX (" + any.name + ")",
                        "COMMENT 'x'",
                        "ALTER " + any.name + " SET DEFAULT " + sql.value(any.type),
                        "ENGINE = InnoDB");
        };
    }

    private boolean attempt(String statement) throws SQLException {
        try (Statement plain = session.connection().createStatement()) {
            plain.setEscapeProcessing(false);
            plain.execute(statement);
            return true;
        } catch (SQLException e) {
            if (e.getErrorCode() <= 0) {
                throw e;
            }
            return false;
        }
    }

    private void count(String what) {
        counts.merge(what, 1L, Long::sum);
    }
}
