package io.nificdc.connectors.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.destination.DeleteRule;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.engine.rules.DeleteRules;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Random foreign keys and writes, compared with the server. Few keys are used, so that rows often come, go and move. */
class CascadePropertyTest extends MySqlTestBase {
    private static final List<String> TABLES = List.of("t0", "t1", "t2", "t3", "t4");
    private static final int WRITES_PER_ROUND = 150;

    private Random random;

    static LongStream moreSeeds() {
        return LongStream.range(12, 12 + Long.getLong("cascade.seeds", 2));
    }

    @ParameterizedTest
    @EnumSource
    void cascadesAreExactWithoutReadingAnyTableAgain(Into destination) throws Exception {
        replicateInto(destination);
        followAll(destination == Into.DUCKDB ? 1 : 2, 3);
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("moreSeeds")
    void andWithMoreSeeds(long seed) throws Exception {
        followAll(seed, 5);
    }

    private void followAll(long seed, int rounds) throws Exception {
        begin(seed);
        for (int round = 0; round < rounds; round++) {
            write(WRITES_PER_ROUND);
            if (random.nextBoolean()) {
                pipeline.writes = false;
                pipeline.runUntil(() -> true);
                pipeline.writes = true;
                pipeline.restart();
            }
            pipeline.assertCopied();
        }
        // A table without a key may be read again if a transaction with one offset both writes to it and cascades.
        assertThat(pipeline.reports)
                .filteredOn(report -> report.contains("compared"))
                .allMatch(report -> report.contains(".t4 "));
        assertThat(TABLES.subList(0, 4)).allMatch(table -> pipeline.snapshots(table) == 1);
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("moreSeeds")
    void cascadesEndUpExactThroughSnapshotsAndRepairs(long seed) throws Exception {
        pipeline.chunkRows = 2;
        begin(seed);
        for (int round = 0; round < 3; round++) {
            String left = oneOf(TABLES.toArray(String[]::new));
            for (String others : List.of("(?!" + left + ")", "")) {
                pipeline.regex = pipeline.database + "\\." + others + ".*";
                pipeline.restart();
                for (int step = 0; step < 8; step++) {
                    write(8);
                    pipeline.skip(Duration.ofMinutes(10));
                    pipeline.runUntil(() -> true);
                }
            }
            pipeline.pace = Duration.ofMinutes(1);
            pipeline.assertCopied();
        }
    }

    /** Each table has keys to earlier ones or to itself. That of t2 is part of its primary key, and t4 has none. */
    private void begin(long seed) throws Exception {
        random = new Random(new SplittableRandom(seed).nextLong());
        pipeline.repeatsBatches = random.nextBoolean();
        pipeline.deletes =
                new DeleteRules(oneOf(DeleteRule.Strategy.values()), null, DeleteRule.OnTruncate.DELETE_ROWS);
        String columns = "id INT NOT NULL, x INT, y INT, u VARCHAR(3), w VARCHAR(3), ";
        pipeline.execute(String.join(
                "; ",
                "CREATE TABLE t0 (" + columns + "PRIMARY KEY (id), UNIQUE (u), " + key("x", "t0 (id)") + ")",
                "CREATE TABLE t1 (" + columns + "PRIMARY KEY (id), " + key("w", "t0 (u)") + ", " + key("x", "t0 (id)")
                        + ", " + key("y", "t1 (id)") + ")",
                "CREATE TABLE t2 (" + columns
                        + "PRIMARY KEY (x, id), FOREIGN KEY (x) REFERENCES t1 (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                "CREATE TABLE t3 (" + columns + "PRIMARY KEY (id), " + key("x, y", "t2 (x, id)") + ", "
                        + key("w", "t0 (u)") + ")",
                "CREATE TABLE t4 (" + columns + key("x", oneOf("t1 (id)", "t3 (id)")) + ", " + key("y", "t0 (id)")
                        + ")",
                "ALTER TABLE t1 ADD z INT, ADD " + key("z", oneOf("t1 (id)", "t3 (id)"))));
        write(WRITES_PER_ROUND);
        pipeline.assertCopied();
    }

    private String key(String columns, String parent) {
        return "FOREIGN KEY (" + columns + ") REFERENCES " + parent + " ON DELETE "
                + oneOf("CASCADE", "CASCADE", "SET NULL") + " ON UPDATE " + oneOf("CASCADE", "CASCADE", "SET NULL");
    }

    private void write(int statements) throws SQLException {
        try (Session session = pipeline.mysql.admin()) {
            session.execute("USE " + pipeline.database);
            if (!pipeline.mysql.isMariaDb()) {
                session.execute("SET binlog_transaction_compression = " + oneOf("ON", "OFF", "OFF"));
            }
            for (int left = statements; left > 0; ) {
                boolean xa = random.nextInt(8) == 0;
                session.execute(xa ? "XA START 'cascade'" : "BEGIN");
                for (int count = 1 + random.nextInt(8); count > 0; count--, left--) {
                    attempt(session, statement());
                }
                session.execute(xa ? "XA END 'cascade'; XA PREPARE 'cascade'; XA COMMIT 'cascade'" : "COMMIT");
            }
        }
    }

    private static void attempt(Session session, String statement) throws SQLException {
        try {
            session.execute(statement);
        } catch (SQLException refused) {
            // A key is taken, missing or still referred to, or the cascade is too deep.
            assertThat(refused.getErrorCode())
                    .as(refused.getMessage())
                    .isIn(1048, 1062, 1296, 1451, 1452, 1761, 1762, 3008);
        }
    }

    private String statement() {
        String table = oneOf(TABLES.toArray(String[]::new));
        String rows = " WHERE id " + (random.nextInt(6) == 0 ? "% 3 = 0" : "= " + number());
        return switch (random.nextInt(10)) {
            case 0 -> "DELETE FROM " + table + rows + (random.nextBoolean() ? " LIMIT 1" : "");
            case 1 -> "UPDATE " + table + " SET id = " + oneOf(number(), "id + 1", "id - 1") + rows;
            case 2 -> "UPDATE " + table + " SET " + oneOf("u", "w") + " = " + text() + rows;
            case 3 ->
                "UPDATE " + table + " SET " + oneOf("x", "y", table.equals("t1") ? "z" : "x") + " = " + number() + rows;
            default ->
                "INSERT IGNORE INTO " + table + " (id, x, y, u, w) VALUES "
                        + Stream.generate(() -> "("
                                        + String.join(
                                                ", ", number(), orNull(number()), orNull(number()), text(), text())
                                        + ")")
                                .limit(8)
                                .collect(joining(", "));
        };
    }

    private String number() {
        return Integer.toString(random.nextInt(7));
    }

    private String text() {
        return orNull("'" + "abcdeABCDE".charAt(random.nextInt(10)) + "'");
    }

    private String orNull(String value) {
        return random.nextInt(5) == 0 ? "NULL" : value;
    }

    @SafeVarargs
    private <T> T oneOf(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
