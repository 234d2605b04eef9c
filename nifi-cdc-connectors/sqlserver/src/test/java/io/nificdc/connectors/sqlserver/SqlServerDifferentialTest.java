package io.nificdc.connectors.sqlserver;

import static java.time.format.DateTimeFormatter.ISO_LOCAL_DATE_TIME;
import static java.time.format.DateTimeFormatter.ISO_LOCAL_TIME;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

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
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random tables, keys and values, under restarts and repeated batches. The copy that followed the log must equal the server, and a new scan. */
class SqlServerDifferentialTest extends SqlServerTestBase {

    private static final List<SourceType> TYPES = List.of(
            new SourceType("bit", false, random -> "" + random.nextInt(2)),
            new SourceType("tinyint", true, random -> "" + random.nextInt(256)),
            new SourceType("bigint", true, random -> "" + random.nextLong()),
            new SourceType(
                    "decimal(30, 9)",
                    true,
                    random -> BigDecimal.valueOf(random.nextLong(), random.nextInt(9))
                            .toPlainString()),
            new SourceType(
                    "money",
                    false,
                    random -> BigDecimal.valueOf(random.nextInt(), 4).toPlainString()),
            new SourceType("float", false, random -> random.nextInt() + "e" + random.nextInt(200)),
            new SourceType("char(5)", false, random -> text(random, "aZé' ", 5)),
            new SourceType("nvarchar(30)", true, random -> text(random, "aB订'%]", 12)),
            new SourceType("nvarchar(max)", false, random -> text(random, "x订\n", 3000)),
            new SourceType("varbinary(max)", false, random -> bytes(random, 3000)),
            new SourceType("binary(4)", true, random -> bytes(random, 4)),
            new SourceType(
                    "uniqueidentifier", true, random -> "'" + new UUID(random.nextLong(), random.nextLong()) + "'"),
            new SourceType("date", true, random -> "'" + time(random, 1600).toLocalDate() + "'"),
            new SourceType(
                    "datetime",
                    true,
                    random ->
                            "'" + ISO_LOCAL_DATE_TIME.format(time(random, 1760).truncatedTo(ChronoUnit.MILLIS)) + "'"),
            new SourceType("datetime2(6)", true, random -> "'" + ISO_LOCAL_DATE_TIME.format(time(random, 1)) + "'"),
            new SourceType(
                    "datetimeoffset(3)",
                    true,
                    random -> "'" + ISO_LOCAL_DATE_TIME.format(time(random, 1900)) + "-09:30'"),
            new SourceType("time(7)", false, random -> "'" + ISO_LOCAL_TIME.format(time(random, 1)) + "'"));

    private static String text(Random random, String letters, int longest) {
        return "N"
                + Quotes.text(random.ints(random.nextInt(longest + 1), 0, letters.length())
                        .mapToObj(i -> "" + letters.charAt(i))
                        .collect(joining()));
    }

    private static String bytes(Random random, int longest) {
        byte[] bytes = new byte[1 + random.nextInt(longest)];
        random.nextBytes(bytes);
        return "0x" + HexFormat.of().formatHex(bytes);
    }

    private static LocalDateTime time(Random random, int firstYear) {
        return LocalDateTime.of(firstYear + random.nextInt(8000), 1, 1, 0, 0)
                .plusNanos(100 * random.nextLong(Duration.ofDays(360).toNanos() / 100));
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
        List<RandomTable> tables = new ArrayList<>();
        for (int keyColumns = 0; keyColumns < 4; keyColumns++) {
            tables.add(new RandomTable("t" + keyColumns, keyColumns, random));
        }
        try (Session session = sql.admin()) {
            for (int step = 0; step < 160; step++) {
                session.execute(tables.get(random.nextInt(tables.size())).statement(step));
                if (step == 40) {
                    pipeline.assertCopied();
                }
                if (step > 40 && random.nextInt(12) == 0) {
                    pipeline.repeatsBatches = random.nextBoolean();
                    pipeline.runUntil(() -> true);
                    pipeline.restart();
                }
            }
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

    /** The column n picks rows. In a table with a key, it is the key's last column, and keeps the key unique. */
    private final class RandomTable {
        final String name;
        private final Random random;
        private final RandomColumns columns;

        RandomTable(String name, int keyColumns, Random random) throws SQLException {
            this.name = name;
            this.random = random;
            this.columns = new RandomColumns(TYPES, 3 + random.nextInt(12), keyColumns - 1, random);
            sql.create(
                    pipeline.table(name),
                    "n int NOT NULL, " + columns.definitions()
                            + (keyColumns == 0 ? "" : ", " + columns.primaryKey("n")));
        }

        String statement(int step) {

            String some = " WHERE n % 5 = " + random.nextInt(5);
            return switch (random.nextInt(8)) {
                case 0 -> "DELETE FROM s." + name + some;
                case 1 -> "UPDATE s." + name + " SET n = n + 1000" + some;
                case 2, 3 -> "UPDATE s." + name + " SET " + columns.assignment() + some;
                default -> "INSERT INTO s." + name + " VALUES (" + step + ", " + columns.values() + ")";
            };
        }
    }
}
