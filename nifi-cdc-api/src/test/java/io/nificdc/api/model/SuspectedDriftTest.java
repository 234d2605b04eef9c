package io.nificdc.api.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.codec.ModelCodecs;
import java.util.List;
import org.junit.jupiter.api.Test;

class SuspectedDriftTest {
    private static final List<RowRange> FIRST = List.of(RowRange.only("k", ColumnType.LONG, "1"));

    @Test
    void aTruncationKeepsItsOwnRangesInAWiderDoubt() {
        SuspectedDrift both = SuspectedDrift.missedChanges("dropped")
                .within(FIRST)
                .ofTruncation()
                .and(SuspectedDrift.missedChanges("missed"));

        assertThat(both.ranges()).isEmpty();
        assertThat(both.truncated()).isEqualTo(FIRST);
    }

    @Test
    void noTruncationAndOneOfAllRowsAreStoredApart() throws Exception {
        for (SuspectedDrift drift : List.of(
                SuspectedDrift.missedChanges("a"),
                SuspectedDrift.missedChanges("a").ofTruncation())) {
            assertThat(ModelCodecs.SUSPECTED_DRIFT.fromJson(ModelCodecs.SUSPECTED_DRIFT.toJson(drift)))
                    .isEqualTo(drift);
        }
    }
}
