package io.nificdc.connectors.snowflake;

import static io.nificdc.testkit.destination.DestinationFixture.A;
import static io.nificdc.testkit.destination.DestinationFixture.SCHEMA;
import static io.nificdc.testkit.destination.DestinationFixture.key;
import static io.nificdc.testkit.destination.DestinationFixture.row;
import static io.nificdc.testkit.destination.DestinationFixture.schema;
import static io.nificdc.testkit.destination.DestinationFixture.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.api.destination.PendingWrite;
import io.nificdc.api.destination.StagingTable;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.standin.Settings;
import io.nificdc.testkit.destination.StandInRequests;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How batches travel through the REST service. */
class StreamingTest extends StandInTestBase {
    private StagingTable journal;

    private List<PendingWrite> sendChanges(int count) {
        return IntStream.range(0, count)
                .mapToObj(key -> bench.send(journal, row(6, key, false, key, 0)))
                .toList();
    }

    private void replicate() {
        connect(IngestionMethod.AUTOMATIC, 0);
        journal = new StagingTable(bench.published(A, 1, SCHEMA), StagingTable.Role.JOURNAL, SCHEMA.journal());
    }

    @Test
    void batchesShareAChannelAndItsStatusAndTheChannelIsDroppedAtTheEnd() throws Exception {
        replicate();
        List<String> sent = StandInRequests.recorded(standIn);

        sendChanges(20).forEach(PendingWrite::awaitDurable);

        assertThat(sent).filteredOn(path -> path.endsWith("status")).hasSize(2);
        assertThat(standIn.restChannels()).isOne();
        assertThat(bench.query("SELECT count(*) FROM $a_JOURNAL_9_1 WHERE _CDC_OFFSET = 6"))
                .containsExactly("20");
        bench.close();
        assertThat(standIn.restChannels()).isZero();
    }

    @Test
    void aLaterCommitConfirmsNoBatchThatWasDiscarded() {
        replicate();
        List<PendingWrite> discarded = sendChanges(3);
        standIn.invalidateChannels();
        assertThatThrownBy(() -> sendChanges(1)).isInstanceOf(UnavailableException.class);

        sendChanges(1).getFirst().awaitDurable();

        assertThat(discarded)
                .allSatisfy(write -> assertThatThrownBy(write::awaitDurable).isInstanceOf(UnavailableException.class));
    }

    @Test
    void batchesThatAreRefusedTogetherCountAsOneRefusal() {
        replicate();
        connect(IngestionMethod.STAGED_FILES, 0);
        standIn.settings.failing.put("COPY INTO", Settings.Failure.TIMEOUT);

        assertThat(sendChanges(8))
                .allSatisfy(write -> assertThatThrownBy(write::awaitDurable).isInstanceOf(UnavailableException.class));
    }

    @Test
    void aNullStaysNullBesideAColumnWhoseNameDiffersOnlyInCase() throws Exception {
        connect(IngestionMethod.SNOWPIPE_STREAMING, 0);

        bench.published(A, 1, schema(key("k"), value("city"), value("CITY")), row(1, null, 7));

        assertThat(bench.query("SELECT `city`, `CITY` FROM $a")).containsExactly("null 7");
    }
}
