package io.nificdc.connectors.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.standin.StandIn;
import io.nificdc.testkit.source.SharedMySql;
import io.nificdc.testkit.source.StandInCopy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class DifferentialTest extends MySqlTestBase {
    @Test
    void randomTablesEndEqualOnBothPaths() throws Exception {
        assertEqualAfter(10, Into.DUCKDB);
    }

    @Test
    @Tag("long")
    void andInTheStandIn() throws Exception {
        assertEqualAfter(5, Into.STAND_IN);
    }

    private void assertEqualAfter(int rounds, Into destination) throws Exception {
        replicateInto(destination);
        assertThat(new Differential(pipeline, folder, rounds).run(rounds))
                .containsKeys("ALTERs in place", "heals", "rows compared on the snapshot path");
    }

    /** One seed after another, each in a new database and every fourth into the stand-in. */
    @Test
    @Tag("long")
    void andSoDoManyMore() throws Exception {
        Instant end = Instant.now().plus(Duration.ofMinutes(Long.getLong("differential.minutes", 2)));
        LocalMySql server =
                SharedMySql.of(LocalMySql.Kind.valueOf(System.getProperty("differential.server", "MYSQL_8_4")));
        Map<String, Long> counts = new TreeMap<>();
        for (long seed = Long.getLong("differential.seed", 100); Instant.now().isBefore(end); seed++) {
            Path own = Files.createDirectory(folder.resolve("seed" + seed));
            try (StandIn snowflake = new StandIn(own);
                    MySqlPipeline next = new MySqlPipeline(own, server)) {
                if (seed % 4 == 0) {
                    next.copy = StandInCopy.of(snowflake, IngestionMethod.SNOWPIPE_STREAMING, seed % 8 == 0 ? 0 : 3);
                }
                new Differential(next, own, seed)
                        .run(10)
                        .forEach((what, count) -> counts.merge(what, count, Long::sum));
            }
            counts.merge("seeds", 1L, Long::sum);
        }
        System.out.println("Differential test on " + server.kind() + ": " + counts);
        assertThat(counts.get("ALTERs in place")).isPositive();
    }
}
