package io.nificdc.connectors.snowflake.login;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccountTest {
    @ParameterizedTest
    @CsvSource({
        "http://127.0.0.1:8080, ingest.invalid, https://ingest.invalid",
        "http://localhost:8080, 127.0.0.1:8080, http://127.0.0.1:8080",
        "https://account.invalid, ingest.invalid, https://ingest.invalid",
        "https://account.invalid, 127.0.0.1:8080, https://127.0.0.1:8080"
    })
    void theIngestHostIsReachedByHttpOnlyOnLoopback(String account, String ingestHost, String expected) {
        assertThat(new Account("A", Account.parseUrl(account)).urlOf(ingestHost))
                .hasToString(expected);
    }
}
