package io.nificdc.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.flows.nifi.SnowflakeCopy;
import io.nificdc.servers.copy.DuckDbCopy;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.standin.StandIn;
import io.nificdc.testkit.source.SharedMySql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Values of 100 MB in NiFi's heap of 1 GB, with every setting but the limit at its default. */
@Tag("long")
class LargeValuesTest {
    private static final int MEGABYTE = 1 << 20;

    /** DuckDB needs all of a table's values, up to 2,048, in its own memory at once. */
    @ParameterizedTest
    @CsvSource({"snowflake, 10", "duckdb, 2"})
    void replicate(String destination, int rows) throws Exception {
        Path folder = Files.createTempDirectory(Path.of("target"), "large").toAbsolutePath();
        LocalMySql mysql = SharedMySql.SERVER;
        TableId table = new TableId(SharedMySql.newDatabase(), "large");
        try (AutoCloseable ignored = SharedMySql.setting("max_allowed_packet", Integer.toString(1024 * MEGABYTE));
                StandIn standIn = new StandIn(folder);
                Canvas canvas = new Canvas(
                        folder,
                        destination.equals("duckdb")
                                ? new DuckDbCopy(folder.resolve("copy.duckdb"))
                                : new SnowflakeCopy(standIn.parameters()))) {
            mysql.execute("CREATE TABLE " + table + " (id INT PRIMARY KEY, body LONGTEXT, bytes LONGBLOB, doc JSON)");
            for (int id = 1; id <= rows; id++) {
                mysql.execute("INSERT INTO " + table + " (id, body) VALUES (" + id + ", " + text(100) + ")");
            }
            if (destination.equals("snowflake")) {
                mysql.execute("INSERT INTO " + table + " (id, bytes, doc) VALUES (0, " + text(64)
                        + ", NULL), (-1, NULL, JSON_ARRAY(" + text(100) + "))");
            }
            canvas.flow.setParameters(
                    Map.of("Included Table Names", table.toString(), "Oversized Value Limit", "128 MB"));
            canvas.flow.start();
            Canvas.eventually().until(() -> canvas.flow.isCurrent(List.of(table), mysql.logEnd()));

            mysql.execute("UPDATE " + table
                    + " SET body = REVERSE(body), bytes = REVERSE(bytes), doc = JSON_ARRAY(doc) WHERE id <= "
                    + rows / 2);
            Canvas.eventually().until(() -> canvas.flow.isCurrent(List.of(table), mysql.logEnd()));

            try (Session source = mysql.admin();
                    Session copy = canvas.copy.open()) {
                for (Map.Entry<String, String> column : Map.of(
                                "body", "\"body\"", "bytes", "\"bytes\"", "doc", canvas.copy.asJson("\"doc\""))
                        .entrySet()) {
                    assertThat(copy.query(
                                    "SELECT MD5(" + column.getValue() + ") FROM " + canvas.copy.table(table)
                                            + " ORDER BY \"id\"",
                                    row -> row.getString(1)))
                            .isEqualTo(source.query(
                                    "SELECT MD5(" + column.getKey() + ") FROM " + table + " ORDER BY id",
                                    row -> row.getString(1)));
                }
            }
            assertThat(canvas.flow
                            .state()
                            .orElseThrow()
                            .tables()
                            .get(table)
                            .generation()
                            .number())
                    .isOne();
            assertThat(Files.readString(canvas.nifi.log())).doesNotContain("OutOfMemoryError");
        } finally {
            mysql.execute("DROP DATABASE " + table.schema());
        }
    }

    private static String text(int megabytes) {
        return "REPEAT(MD5(RAND(1) + id), " + megabytes * MEGABYTE / 32 + ")";
    }
}
