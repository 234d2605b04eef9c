package io.nificdc.connectors.snowflake;

import static io.nificdc.testkit.destination.DestinationFixture.A;
import static io.nificdc.testkit.destination.DestinationFixture.SCHEMA;
import static io.nificdc.testkit.destination.DestinationFixture.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.connectors.snowflake.load.ChannelRefusedException;
import io.nificdc.connectors.snowflake.load.Ingestion;
import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.connectors.snowflake.login.HttpProxy;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.testkit.destination.DestinationFixture;
import io.nificdc.testkit.destination.StandInRequests;
import java.net.URI;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ProxyTest extends StandInTestBase {
    /** The user "me" and the password "a:b c", in Base64. */
    private static final String AUTHORIZATION = "Basic bWU6YTpiIGM=";

    private RecordingProxy proxy;

    @BeforeEach
    void startProxy() throws Exception {
        proxy = new RecordingProxy(URI.create(standIn.url()).getPort(), AUTHORIZATION);
    }

    @AfterEach
    void stopProxy() throws Exception {
        if (bench != null) {
            bench.close();
        }
        proxy.close();
    }

    private SnowflakeLogin login(String password) {
        return at(standIn.url(), StandInAccount.login(standIn), new HttpProxy(proxy.address(), "me", password));
    }

    private SnowflakeLogin overTls(SnowflakeLogin login) {
        return at(standIn.url().replace("http:", "https:"), login, login.proxy().orElseThrow());
    }

    private static SnowflakeLogin at(String url, SnowflakeLogin login, HttpProxy through) {
        return new SnowflakeLogin(
                login.account().at(URI.create(url)),
                login.credential(),
                login.role(),
                login.warehouse(),
                login.database(),
                Optional.of(through));
    }

    private static void loadOneRow(SnowflakeLogin login) throws Exception {
        try (Ingestion ingestion =
                new Ingestion(login, new SnowflakeDialect(login.database(), "C"), IngestionMethod.AUTOMATIC)) {
            ingestion.load(A, DestinationFixture.batch(SCHEMA, row(1, 2))).await();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"AUTOMATIC", "STAGED_FILES"})
    void everyRequestGoesThroughTheProxy(IngestionMethod method) throws Exception {
        List<String> arrived = StandInRequests.recorded(standIn);

        bench = new DestinationFixture(StandInAccount.warehouse(login("a:b c"), StorageFormat.STANDARD, method))
                .installed();
        bench.published(A, 1, SCHEMA, row(1, 2));

        assertThat(bench.query("SELECT `k`, `v` FROM $a")).containsExactly("1 2");
        bench.close();
        assertThat(proxy.requests).hasSameSizeAs(arrived);
    }

    @Test
    void bothClientsAskForATunnelWithTheProxysLogin() {
        SnowflakeLogin login = overTls(login("a:b c"));

        assertThatThrownBy(login::connect).isInstanceOf(SQLException.class);
        assertThat(proxy.requests).isNotEmpty().allMatch(line -> line.startsWith("CONNECT 127.0.0.1:"));
        proxy.requests.clear();
        assertThatThrownBy(() -> loadOneRow(login)).isInstanceOf(SQLException.class);
        assertThat(proxy.requests).isNotEmpty().allMatch(line -> line.startsWith("CONNECT 127.0.0.1:"));
    }

    @Test
    void aWrongPasswordIsNamedAndNotShown() {
        assertThatThrownBy(() -> loadOneRow(overTls(login("hunter2"))))
                .hasMessageContaining("Snowflake Proxy Password")
                .hasMessageNotContaining("hunter2");
        assertThat(AccountChecks.run(overTls(login("hunter2")), StorageFormat.STANDARD))
                .singleElement()
                .asString()
                .contains("Snowflake Proxy Password")
                .doesNotContain("hunter2");
    }

    @Test
    void theClassicServiceIsNoFallbackSinceItWouldBypassTheProxy() {
        standIn.settings.refusesRestChannels = true;
        List<String> arrived = StandInRequests.recorded(standIn);

        assertThatThrownBy(() -> loadOneRow(login("a:b c"))).isInstanceOf(ChannelRefusedException.class);
        assertThat(proxy.requests).hasSameSizeAs(arrived);
    }
}
