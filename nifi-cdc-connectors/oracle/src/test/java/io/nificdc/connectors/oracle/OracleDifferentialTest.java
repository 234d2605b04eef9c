package io.nificdc.connectors.oracle;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.engine.state.VerificationResult;
import io.nificdc.engine.state.VerificationState;
import io.nificdc.testkit.source.RandomColumns;
import io.nificdc.testkit.source.RandomColumns.SourceType;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random tables and values, in interleaved transactions with savepoints, under log switches, restarts and repeated batches. */
class OracleDifferentialTest extends OracleTestBase {
    private static final int SESSIONS = 3;

    private static final List<SourceType> TYPES = List.of(
            new SourceType("NUMBER(4)", true, random -> "" + random.nextInt(9999)),
            new SourceType("INTEGER", true, random -> "" + random.nextLong()),
            new SourceType(
                    "NUMBER(30, 9)",
                    true,
                    random -> BigDecimal.valueOf(random.nextLong(), random.nextInt(9))
                            .toPlainString()),
            new SourceType("NUMBER", true, random -> random.nextInt() + "E" + (random.nextInt(200) - 100)),
            new SourceType("BINARY_FLOAT", false, random -> random.nextInt() + "E" + (random.nextInt(40) - 20)),
            new SourceType("BINARY_DOUBLE", false, random -> random.nextInt() + "E" + random.nextInt(100)),
            new SourceType("CHAR(10)", true, random -> text(random, "aZé' ", 5)),
            new SourceType("NVARCHAR2(30)", true, random -> "N" + text(random, "aB订'\\|)", 12)),
            new SourceType("VARCHAR2(4000)", false, random -> text(random, "x订\n',\"", 1300)),
            new SourceType("RAW(8)", true, random -> bytes(random, 8)),
            new SourceType("DATE", true, random -> "TIMESTAMP '" + time(random, "") + "'"),
            new SourceType("TIMESTAMP", true, random -> "TIMESTAMP '" + time(random, ".SSSSSS") + "'"),
            new SourceType(
                    "TIMESTAMP(3) WITH TIME ZONE", false, random -> "TIMESTAMP '" + time(random, ".SSS") + " -09:30'"),
            new SourceType(
                    "INTERVAL DAY TO SECOND",
                    false,
                    random -> "INTERVAL '" + (random.nextInt(99) - 50) + " 01:02:03." + random.nextInt(999)
                            + "' DAY TO SECOND"),
            new SourceType("CLOB", false, random -> text(random, "x'\n", 3000)),
            new SourceType("BLOB", false, random -> bytes(random, 1990)));

    private static String text(Random random, String letters, int longest) {
        return Quotes.text(random.ints(1 + random.nextInt(longest), 0, letters.length())
                .mapToObj(i -> "" + letters.charAt(i))
                .collect(joining()));
    }

    private static String bytes(Random random, int longest) {
        byte[] bytes = new byte[1 + random.nextInt(longest)];
        random.nextBytes(bytes);
        return "HEXTORAW('" + HexFormat.of().formatHex(bytes) + "')";
    }

    private static String time(Random random, String fraction) {
        return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss" + fraction, Locale.ROOT)
                .format(LocalDateTime.of(1900 + random.nextInt(8000), 1, 1, 0, 0)
                        .plusNanos(random.nextLong(Duration.ofDays(360).toNanos())));
    }

    @Test
    void theCopyEqualsTheServer() throws Exception {
        run(1);
    }

    @ParameterizedTest
    @ValueSource(longs = {2, 3, 4, 5, 6, 7, 8, 9})
    @Tag("long")
    void andWithMoreSeeds(long seed) throws Exception {
        run(seed);
    }

    private void run(long seed) throws Exception {
        Random random = new Random(seed);
        pipeline.chunkRows = 3;
        pipeline.bufferBytes = random.nextInt(20_000);
        List<RandomTable> tables = new ArrayList<>();
        for (int keyColumns = 0; keyColumns < 4; keyColumns++) {
            tables.add(new RandomTable("t" + keyColumns, keyColumns, random));
        }
        try (Session first = oracle.begin();
                Session second = oracle.begin();
                Session third = oracle.begin()) {
            List<Session> sessions = List.of(first, second, third);
            sessions.forEach(session ->
                    assertThatCode(() -> session.execute("SAVEPOINT a")).doesNotThrowAnyException());
            for (int step = 0; step < 400; step++) {
                int owner = random.nextInt(SESSIONS);
                pipeline.run(
                        sessions.get(owner),
                        switch (random.nextInt(20)) {
                            case 0, 1, 2, 3 -> new String[] {"COMMIT", "SAVEPOINT a"};
                            case 4 -> new String[] {"ROLLBACK", "SAVEPOINT a"};
                            case 5 -> new String[] {"ROLLBACK TO a"};
                            case 6 -> new String[] {"SAVEPOINT a"};
                            default ->
                                new String[] {
                                    tables.get(random.nextInt(tables.size())).statement(step, owner)
                                };
                        });
                disturb(step, random);
            }
            pipeline.run(first, "COMMIT");
            pipeline.run(second, "COMMIT");
            pipeline.run(third, "ROLLBACK");
        }
        for (RandomTable table : tables) {
            assertFollowed(table.name);
        }
        pipeline.compare(VerificationState.Action.REPORT, "t0");
        assertThat(tables)
                .as("Seed %d, a new scan", seed)
                .allMatch(table ->
                        pipeline.verification(table.name).lastResult().outcome() == VerificationResult.Outcome.EQUAL);
    }

    private void disturb(int step, Random random) throws Exception {
        if (step == 100) {
            pipeline.assertCopied();
        } else if (random.nextInt(30) == 0) {
            oracle.executeInRoot("ALTER SYSTEM SWITCH LOGFILE");
        } else if (step > 100 && random.nextInt(25) == 0) {
            pipeline.repeatsBatches = random.nextBoolean();
            pipeline.runUntil(() -> true);
            pipeline.restart();
        }
    }

    /** The column n picks rows, and keeps a key unique. Each session changes only the rows that it owns, so that none waits for a lock. */
    private final class RandomTable {
        final String name;
        private final Random random;
        private final RandomColumns columns;

        RandomTable(String name, int keyColumns, Random random) throws SQLException {
            this.name = name;
            this.random = random;
            this.columns = new RandomColumns(
                    TYPES.stream()
                            .filter(type -> keyColumns > 0 || !type.name().endsWith("LOB"))
                            .toList(),
                    3 + random.nextInt(8),
                    keyColumns - 1,
                    random);
            oracle.create(
                    pipeline.table(name),
                    "owner INT, n INT, " + columns.definitions()
                            + (keyColumns == 0 ? "" : ", " + columns.primaryKey("owner, n")));
        }

        String statement(int step, int owner) {

            String own = " WHERE owner = " + owner;
            String some = own + " AND MOD(n, 3) = " + random.nextInt(3);
            return switch (random.nextInt(8)) {
                case 0 -> "DELETE FROM $" + name + some;
                case 1 -> "UPDATE $" + name + " SET n = n - 1" + own;
                case 2, 3 -> "UPDATE $" + name + " SET " + columns.assignment() + some;
                default -> "INSERT INTO $" + name + " VALUES (" + owner + ", " + step + ", " + columns.values() + ")";
            };
        }
    }
}
