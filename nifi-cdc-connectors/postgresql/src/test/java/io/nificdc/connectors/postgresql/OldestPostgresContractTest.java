package io.nificdc.connectors.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.source.Source;
import io.nificdc.servers.postgresql.LocalPostgres;
import io.nificdc.testkit.source.SharedPostgres;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class OldestPostgresContractTest extends PostgresContractTest {
    @Override
    public LocalPostgres server() {
        return SharedPostgres.oldest();
    }

    @Test
    void verifyWarnsOfAServerThatDecodingCanCrash() throws Exception {
        try (Source source =
                new PostgresSource(PostgresPipeline.loginTo(SharedPostgres.oldest()), LocalPostgres.PUBLICATION, "")) {
            assertThat(source.catalog().advise(Set.of()))
                    .anyMatch(check -> !check.passed() && check.explanation().contains("Before 12.9"));
        }
    }
}
