package io.nificdc.connectors.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.engine.state.SnapshotRequests;
import io.nificdc.engine.state.VerificationState;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.NullSource;

/** 0 and -0 differ, although every destination calls them equal. */
class SignedZeroTest extends PostgresTestBase {
    @ParameterizedTest
    @NullSource
    @EnumSource(names = "SNOWPIPE_STREAMING")
    void theLogComparisonsAndBackfillsTellThemApart(IngestionMethod method) throws Exception {
        replicateBy(method);
        pipeline.repeatsBatches = true;
        pipeline.execute(
                "CREATE TABLE keyed (k float8 PRIMARY KEY, v float8)",
                "CREATE TABLE wide (k numeric(20) PRIMARY KEY, v float8); INSERT INTO wide VALUES (1, 0), (2, '-0')",
                "CREATE TABLE keyless (v float8); ALTER TABLE keyless REPLICA IDENTITY FULL",
                "INSERT INTO keyed VALUES (0, 1), (1, '-0'), (2, 0); INSERT INTO keyless VALUES (0), ('-0'), (0), ('-0')");
        pipeline.assertCopied();
        pipeline.execute("UPDATE keyed SET k = '-0' WHERE k = 0", "DELETE FROM keyless WHERE v::text = '0'");
        pipeline.assertCopied();

        loseTheSigns();
        assertThat(pipeline.compare(VerificationState.Action.REPAIR, "keyed").counts())
                .contains("0 missing, 2 changed, 0 extra");
        assertThat(pipeline.verification("keyless").lastResult().counts()).contains("2 missing, 0 changed, 2 extra");
        pipeline.assertCopied();

        loseTheSigns();
        pipeline.reports.clear();
        pipeline.requests = SnapshotRequests.parse("*", null);
        pipeline.runUntil(() -> pipeline.snapshotted().size() == 3);
        pipeline.assertCopied();
    }

    /** It takes two steps, as DuckDB passes over an update to an equal value. */
    private void loseTheSigns() throws Exception {
        pipeline.editCopy("UPDATE $keyed SET `k` = 7 WHERE `k` = 0");
        pipeline.editCopy("UPDATE $keyed SET `k` = 0 WHERE `k` = 7");
        pipeline.editCopy("UPDATE $keyed SET `v` = 7 WHERE `v` = 0");
        pipeline.editCopy("UPDATE $keyed SET `v` = 0 WHERE `v` = 7");
        pipeline.editCopy("UPDATE $keyless SET `v` = 7");
        pipeline.editCopy("UPDATE $keyless SET `v` = 0");
    }
}
