package io.nificdc.connectors.tls;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullAndEmptySource;
import org.junit.jupiter.params.provider.ValueSource;

class LoopbackTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "localhost",
                "LOCALHOST",
                "localhost.",
                "127.0.0.1",
                "127.255.10.0",
                "::1",
                "[::1]",
                "[0:0:0:0:0:0:0:1]"
            })
    void theNameAndTheAddressesOfThisMachineAreLoopback(String host) {
        assertThat(Loopback.is(host)).isTrue();
    }

    @ParameterizedTest
    @NullAndEmptySource
    @ValueSource(
            strings = {
                "db.invalid",
                "localhost.invalid",
                "127.0.0.1.invalid",
                "127.0.0.256",
                "127.1",
                "192.0.2.1",
                "0.0.0.0",
                "[::]",
                "[2001:db8::1]"
            })
    void whatOnlyLooksLikeThemIsNot(String host) {
        assertThat(Loopback.is(host)).isFalse();
    }
}
