package io.nificdc.connectors.snowflake;

import static io.nificdc.testkit.destination.DestinationFixture.A;
import static io.nificdc.testkit.destination.DestinationFixture.INSTALLATION;
import static io.nificdc.testkit.destination.DestinationFixture.SCHEMA;
import static io.nificdc.testkit.destination.DestinationFixture.at;
import static io.nificdc.testkit.destination.DestinationFixture.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.api.destination.Merge;
import io.nificdc.api.error.TableException;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Generation;
import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.connectors.snowflake.login.ManagedCredential;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.standin.Settings;
import io.nificdc.standin.StandIn;
import io.nificdc.testkit.destination.DestinationFixture;
import io.nificdc.testkit.destination.StandInRequests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Trouble passes as an {@link UnavailableException}, fails no table, and loses no row. */
class SnowflakeFailureTest extends StandInTestBase {
    private static final String CLASSIC_WRITE = "/write/blobs";
    private static final String REST_WRITE = "/rows";

    private Generation a;
    private long offset = 5;

    private void replicate(IngestionMethod method) {
        connect(method, 0);
        a = bench.published(A, 1, SCHEMA, row(1, 5));
    }

    /** Sends a change, again if need be as the writer would, and merges it. Returns how often sending failed. */
    private int change() throws SQLException {
        offset++;
        int failures = 0;
        while (!isStored()) {
            assertThat(++failures).isLessThan(3);
        }
        bench.merge(offset, Merge.Step.journal(a, offset - 1));
        assertThat(bench.query("SELECT `v` FROM $a")).containsExactly(Long.toString(offset));
        return failures;
    }

    private boolean isStored() {
        try {
            bench.journal(a, SCHEMA, row(offset, 0, false, 1, offset));
            return true;
        } catch (UnavailableException passing) {
            return false;
        }
    }

    @Test
    void aStagedFileIsItsOwnersAlone() {
        List<String> modes = StandInRequests.modesOfUploads(standIn);
        replicate(IngestionMethod.STAGED_FILES);
        assertThat(modes).isNotEmpty().allMatch(mode -> mode.startsWith("rw------- "));
    }

    @ParameterizedTest
    @CsvSource({"SNOWPIPE_STREAMING_CLASSIC, /write/blobs", "SNOWPIPE_STREAMING, /rows", "STAGED_FILES, COPY INTO"})
    void aWriteThatIsThrottledOrFailsOrHasAnUnknownOutcomeLosesNothing(IngestionMethod method, String write)
            throws Exception {
        replicate(method);
        for (StandIn.Fault trouble :
                List.of(StandIn.Fault.THROTTLED, StandIn.Fault.FAILS, StandIn.Fault.OUTCOME_UNKNOWN)) {
            AtomicBoolean came = StandInRequests.once(standIn, write, request -> trouble);
            change();
            assertThat(came).as("%s", trouble).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource({"SNOWPIPE_STREAMING_CLASSIC, /channels/status", "SNOWPIPE_STREAMING, channel-status"})
    void aChannelThatIsFencedOrInvalidatedBeforeItsCommitIsOpenedAgain(IngestionMethod method, String status)
            throws Exception {
        replicate(method);
        change();
        standIn.fenceChannels();
        assertThat(change()).isOne();

        StandInRequests.once(standIn, status, request -> {
            standIn.invalidateChannels();
            return null;
        });
        assertThat(change()).isOne();
        assertThat(change()).isZero();
    }

    @Test
    void sessionsAndScopedTokensAreRenewed() throws Exception {
        replicate(IngestionMethod.SNOWPIPE_STREAMING);
        List<String> sent = StandInRequests.recorded(standIn);
        StandInRequests.once(standIn, "MERGE INTO", request -> {
            standIn.expireTokens();
            return null;
        });

        change();
        change();

        assertThat(sent).contains("/session/token-request", "/oauth/token");
    }

    @Test
    void aWarehouseThatStaysSuspendedOrARevokedDatabaseOnlyDelays() throws Exception {
        replicate(IngestionMethod.STAGED_FILES);
        Merge merge = new Merge(INSTALLATION, 1, at(6), List.of(Merge.Step.journal(a, 5)));

        standIn.settings.autoResume = false;
        assertThat(isStored()).isFalse();
        assertThatThrownBy(() -> bench.destination.merges().commit(merge))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("Resume the warehouse");
        standIn.settings.autoResume = true;

        standIn.settings.grants.remove(Settings.Grant.USAGE_ON_DATABASE);
        assertThat(isStored()).isFalse();
        assertThatThrownBy(bench.destination.control()::read)
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("not authorized");
        standIn.settings.grants.add(Settings.Grant.USAGE_ON_DATABASE);

        assertThat(change()).isZero();
    }

    @Test
    void afterACommitWithAnUnknownOutcomeTheCatalogTells() throws Exception {
        replicate(IngestionMethod.SNOWPIPE_STREAMING);
        bench.journal(a, SCHEMA, row(6, 0, false, 1, 6));
        standIn.interfere(request -> request.text().equals("COMMIT") ? StandIn.Fault.OUTCOME_UNKNOWN : null);

        assertThatThrownBy(() -> bench.merge(6, Merge.Step.journal(a, 5))).isInstanceOf(UnavailableException.class);

        assertThat(bench.catalog().watermarks()).containsEntry(a, 6L);
        assertThat(bench.query("SELECT `v` FROM $a")).containsExactly("6");
    }

    /** Snowflake rolls back a transaction that blocks another, and its client goes on unawares. */
    @ParameterizedTest
    @ValueSource(strings = {"\"GENERATIONS\" SET WATERMARK", "SELECT (SELECT count(*)"})
    void aMergeThatStallsAndIsRolledBackLosesNoChange(String statement) throws Exception {
        replicate(IngestionMethod.SNOWPIPE_STREAMING);
        bench.journal(a, SCHEMA, row(6, 0, false, 1, 6));
        standIn.settings.idleBeforeRollback = Duration.ZERO;
        AtomicBoolean stalled = StandInRequests.once(standIn, statement, request -> {
            bench.execute("UPDATE $a SET `v` = 0 WHERE FALSE");
            return null;
        });

        assertThatThrownBy(() -> bench.merge(6, Merge.Step.journal(a, 5))).isInstanceOf(UnavailableException.class);

        assertThat(stalled).isTrue();
        assertThat(bench.catalog().watermarks()).containsEntry(a, 5L);
        bench.merge(6, Merge.Step.journal(a, 5));
        assertThat(bench.query("SELECT `v` FROM $a")).containsExactly("6");
    }

    @Test
    void automaticTakesTheRestServiceAndTheClassicOneWhereThatIsRefused() throws Exception {
        List<String> sent = StandInRequests.recorded(standIn);
        replicate(IngestionMethod.AUTOMATIC);
        assertThat(sent).anyMatch(path -> path.endsWith(REST_WRITE)).noneMatch(path -> path.startsWith("/v1/"));

        standIn.settings.refusesRestChannels = true;
        sent.clear();
        assertThat(change() + change()).isZero();
        assertThat(sent)
                .anyMatch(path -> path.contains(CLASSIC_WRITE))
                .filteredOn(path -> path.startsWith("/v2/"))
                .hasSize(1);

        standIn.settings.transientDatabase = true;
        connect(IngestionMethod.SNOWPIPE_STREAMING_CLASSIC, 0);
        assertThatThrownBy(() -> bench.journal(a, SCHEMA, row(9, 0, false, 1, 9)))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContainingAll("not supported", "another Ingestion Method");
    }

    @Test
    void theManagedTokenIsReadAnewAndGoesByRest(@TempDir Path runtime) throws Exception {
        Path token = Files.createDirectory(runtime.resolve("session")).resolve("token");
        SnowflakeLogin keyed = StandInAccount.login(standIn);
        bench = new DestinationFixture(StandInAccount.warehouse(
                new SnowflakeLogin(
                        keyed.account(), new ManagedCredential(runtime), "", "", keyed.database(), Optional.empty()),
                StorageFormat.STANDARD,
                IngestionMethod.AUTOMATIC));
        assertThat(bench.destination.check()).singleElement().asString().contains("only inside Openflow");
        List<String> sent = StandInRequests.recorded(standIn);

        renew(token);
        a = bench.installed().published(A, 1, SCHEMA, row(1, 5));
        renew(token);

        assertThat(change()).isZero();
        assertThat(sent).anyMatch(path -> path.endsWith(REST_WRITE)).noneMatch(path -> path.startsWith("/v1/"));
    }

    private void renew(Path token) throws IOException {
        standIn.settings.managedToken = UUID.randomUUID().toString();
        Files.writeString(token, standIn.settings.managedToken + "\n");
    }

    @Test
    void theClassicClientIsMadeAgainWhenAChannelKeepsFailing() throws Exception {
        replicate(IngestionMethod.SNOWPIPE_STREAMING_CLASSIC);
        List<String> sent = StandInRequests.recorded(standIn);
        standIn.interfere(request -> {
            if (request.text().contains("/channels/status") && !sent.contains("/v1/streaming/client/configure/")) {
                standIn.invalidateChannels();
            }
            return null;
        });

        assertThat(IntStream.range(0, 10).takeWhile(attempt -> !isStored()).count())
                .isEqualTo(5);
    }

    @Test
    void theRestServiceMayAnswerAsItsReferenceSays() throws Exception {
        standIn.settings.answersAsDocumented = true;
        replicate(IngestionMethod.SNOWPIPE_STREAMING);

        assertThatThrownBy(() -> bench.journal(a, SCHEMA, row(null, 0, false, 1, 1)))
                .isInstanceOf(TableException.class)
                .hasMessageContaining("1 of them were rejected");
        assertThat(change()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/rows", ":bulk-channel-status"})
    void aTableWhoseRestRequestsAreAlwaysRefusedIsSetAside(String request) {
        replicate(IngestionMethod.AUTOMATIC);
        standIn.interfere(sent -> sent.text().endsWith(request) ? StandIn.Fault.REFUSED : null);

        for (int refusals = 1; refusals < 5; refusals++) {
            assertThat(isStored()).isFalse();
        }

        assertThatThrownBy(this::isStored).isInstanceOf(TableException.class).hasMessageContaining("answered 400");
    }

    @Test
    void aStagedFileIsOutOfReadersReachAndIsRemovedWhenItsCopyFails() {
        replicate(IngestionMethod.STAGED_FILES);
        List<String> sent = StandInRequests.recorded(standIn);
        standIn.settings.failing.put("COPY INTO", Settings.Failure.TIMEOUT);

        assertThat(isStored()).isFalse();

        assertThat(sent)
                .filteredOn(sql -> sql.startsWith("PUT"))
                .singleElement()
                .asString()
                .contains("@_NIFI_CDC_STAGING.BATCHES");
        assertThat(standIn.stagedFiles()).isEmpty();
    }

    @Test
    void aChannelThatIsFencedAgainAndAgainStopsNoTable() {
        replicate(IngestionMethod.AUTOMATIC);
        standIn.interfere(sent -> {
            if (sent.text().endsWith(REST_WRITE)) {
                standIn.fenceChannels();
            }
            return null;
        });

        assertThat(Stream.generate(this::isStored).limit(8)).containsOnly(false);
    }
}
