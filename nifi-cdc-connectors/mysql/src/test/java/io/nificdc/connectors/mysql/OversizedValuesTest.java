package io.nificdc.connectors.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.model.ValueLimit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OversizedValuesTest extends MySqlTestBase {
    private static final long LIMIT = 2 * ValueLimit.MEGABYTE;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void failTableNamesTheColumnAndTheKeyAndAHigherLimitMendsIt(boolean inSnapshot) throws Exception {
        pipeline.limit = new ValueLimit(LIMIT, ValueLimit.Strategy.FAIL_TABLE);
        pipeline.execute("CREATE TABLE big (body LONGBLOB, region CHAR(2), day DATE, PRIMARY KEY (region, day))");
        if (!inSnapshot) {
            pipeline.assertCopied();
        }
        pipeline.execute("INSERT INTO big VALUES (REPEAT('x', " + LIMIT + "), 'eu', '2030-01-01'), (REPEAT('x', "
                + (LIMIT + 1) + "), 'eu', '2030-01-02')");

        replicateSmallTable();

        assertThat(pipeline.viewState("big"))
                .startsWith("FAILED")
                .contains(
                        "the row region = eu, day = 2030-01-02 of " + pipeline.table("big"),
                        "column body has a value of 2,097,153 bytes",
                        "Oversized Value Limit");
        pipeline.limit = ValueLimit.DEFAULT;
        pipeline.execute("ALTER TABLE big COMMENT 'again'");
        pipeline.assertCopied();
    }

    @Test
    void setNullCountsTheSameValuesInSnapshotAndLog() throws Exception {
        pipeline.limit = new ValueLimit(LIMIT, ValueLimit.Strategy.SET_NULL);
        // The limit is on UTF-8, to which the first grows and the second shrinks.
        String rows =
                "INSERT INTO t VALUES (?1, REPEAT('é', 1100000), REPEAT('a', 2000000), JSON_ARRAY(REPEAT('j', 3000000)), REPEAT('b', 9000000)), (?2, 'a', 'b', '1', 'c')";
        pipeline.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, narrow LONGTEXT CHARSET latin1, wide LONGTEXT CHARSET utf32, doc JSON, bytes LONGBLOB);"
                        + rows.replace("?", "1"));
        pipeline.catchUp(List.of(pipeline.table("t")));

        pipeline.execute(rows.replace("?", "2"));
        pipeline.catchUp(List.of(pipeline.table("t")));

        assertThat(pipeline.viewState("t"))
                .contains("2 values of narrow", "2 values of doc", "2 values of bytes")
                .doesNotContain("wide");
        assertThat(pipeline.query(
                        "SELECT id, length(narrow), length(wide), doc, octet_length(bytes) FROM $.t ORDER BY id"))
                .containsExactly("11 2000000", "12 1 1 1 1", "21 2000000", "22 1 1 1 1");
    }

    @Test
    void largeRowsAreFoundAgainByKeysOfEveryKind() throws Exception {
        pipeline.execute("""
                CREATE TABLE t (f FLOAT, s SET('a','b'), e ENUM('z','y'), b BIT(64), t VARCHAR(9) CHARSET latin1, at TIMESTAMP(6), d DECIMAL(50,20), body LONGTEXT, shape GEOMETRY,
                    PRIMARY KEY (f, s, e, b, t, at, d));
                INSERT INTO t VALUES (0.1, 'a,b', 'y', ~0, 'é,''', '2030-01-01 00:00:00.000001', 1.5, REPEAT('x', 1100000), POINT(1, 2)),
                    (0.2, '', 'z', 0, '', '2030-01-01', 0, 'small', NULL), (0.3, '', 'z', 0, '', '2030-01-01', 0, REPEAT('y', 1100000), NULL)""");

        pipeline.assertCopied();
    }
}
