package io.nificdc.sandbox.replication;

import io.nificdc.connectors.postgresql.PostgresSource;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.core.source.Source;
import io.nificdc.sandbox.SharedPostgres;
import io.nificdc.sandbox.postgresql.LocalPostgres;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class OldestPostgresContractTest extends PostgresContractTest {
    @Override
    LocalPostgres server() {
        return SharedPostgres.oldest();
    }

    @Test
    void verifyWarnsOfAServerThatDecodingCanCrash() throws Exception {
        try (Source source = new PostgresSource(PostgresPipeline.loginTo(SharedPostgres.oldest()), LocalPostgres.PUBLICATION, "")) {
            assertThat(source.advise(Set.of()))
                    .anyMatch(check -> !check.passed() && check.explanation().contains("Before 12.9"));
        }
    }
}
