package io.nificdc.connectors.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.standin.Latency;
import io.nificdc.standin.Settings;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The account report must tell the behaviours that the stand-in can be set to. */
class StandInReportTest extends StandInTestBase {
    @Test
    void theReportTellsWhatTheAccountDoesAndLeavesNothingBehind() throws Exception {
        standIn.settings.idleBeforeRollback = Duration.ofSeconds(2);
        standIn.settings.concurrentWrites = Settings.ConcurrentWrites.OVERLAP;

        AccountReport report = new AccountReport(StandInAccount.login(standIn), text -> {}).run(20);

        assertThat(report.toString())
                .contains(
                        "MERGEs on threads roll back and commit as one: yes\n",
                        "One transaction writes 20 tables: yes",
                        "committed token: yes, in 10 of 10 trials",
                        "keeps city and CITY apart: no\n",
                        "keeps the text \\N: yes\n",
                        "the pipe's owner is let in and PUBLIC is refused",
                        "a missing table gives code 2003",
                        "the next MERGE succeeds, with 0 rows committed at once; COMMIT succeeds, with 0 rows of the earlier MERGE");
        assertThat(report.answers.keySet())
                .filteredOn(question -> report.answers.get(question).startsWith("not answered"))
                .as("the stand-in has no scripting, transient tables or query history")
                .containsExactly(
                        "MERGEs with ASYNC overlap, and roll back as one",
                        "The default pipe takes a transient table",
                        "Cloud services for this user's recent statements");
        assertThat(standIn.schemas()).isEmpty();
    }

    @Test
    void statementsThatCommitAloneAreReported() throws Exception {
        standIn.settings.concurrentWrites = Settings.ConcurrentWrites.COMMIT_ALONE;
        standIn.settings.latency = new Latency(0.2);
        SnowflakeLogin login = StandInAccount.login(standIn);
        SnowflakeDialect dialect = new SnowflakeDialect(login.database(), "S");
        try (Session session = login.connect()) {
            session.execute(dialect.createSchema("S"));
        }

        assertThat(new TransactionQuestions(login, new ScratchTables(login, dialect)).threadsShareTransaction())
                .startsWith("no, of 8 rows");
    }
}
