package io.nificdc.connectors.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.lang3.function.Failable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs only with {@code ./cdc test --snowflake}, which prints the report. */
@Tag("snowflake")
class AccountReportTest {
    @Test
    void aNewSessionSeesWhatAChannelHasCommitted() throws Exception {
        AccountReport report = new AccountReport(
                        RealAccount.login(),
                        Failable.asConsumer(text -> Files.writeString(Path.of("target/account-report.txt"), text)))
                .run(1000);

        // The connector adapts to the other answers, but its guarantees rest on this one.
        assertThat(report.answers.get("A new session sees the rows of a committed token"))
                .doesNotStartWith("no,");
    }
}
