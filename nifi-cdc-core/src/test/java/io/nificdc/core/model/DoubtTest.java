package io.nificdc.core.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class DoubtTest {
    private static final List<RowRange> FIRST = List.of(RowRange.only("k", ColumnType.LONG, "1"));

    @Test
    void aTruncationKeepsItsOwnRangesInAWiderDoubt() {
        Doubt both = Doubt.missedChanges("dropped").within(FIRST).ofTruncation().and(Doubt.missedChanges("missed"));

        assertThat(both.ranges()).isEmpty();
        assertThat(both.truncated()).isEqualTo(FIRST);
    }

    @Test
    void noTruncationAndOneOfAllRowsAreStoredApart() throws Exception {
        for (Doubt doubt :
                List.of(Doubt.missedChanges("a"), Doubt.missedChanges("a").ofTruncation())) {
            assertThat(StoredJson.MAPPER.readValue(StoredJson.MAPPER.writeValueAsString(doubt), Doubt.class))
                    .isEqualTo(doubt);
        }
    }
}
