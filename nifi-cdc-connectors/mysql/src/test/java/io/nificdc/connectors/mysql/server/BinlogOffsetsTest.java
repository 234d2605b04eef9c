package io.nificdc.connectors.mysql.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.api.error.UnavailableException;
import org.junit.jupiter.api.Test;

class BinlogOffsetsTest {
    @Test
    void filesAreOrderedByNumber() {
        long last = BinlogOffsets.offset("db.example-bin.999999", 1L << 33);
        long next = BinlogOffsets.offset("db.example-bin.1000000", 4);

        assertThat(next).isGreaterThan(last);
        assertThat(BinlogOffsets.label(next, "db.example-bin.000007/120")).isEqualTo("db.example-bin.1000000/4");
    }

    @Test
    void aPositionPastFourGigabytesDoesNotWrapAndIsNotResumedAt() {
        long past = BinlogOffsets.advance(BinlogOffsets.offset("b.000002", (1L << 32) - 10), 90);

        assertThat(BinlogOffsets.label(past, "b.000001")).isEqualTo("b.000002/" + ((1L << 32) + 90));
        assertThat(BinlogOffsets.position("t", "b.000002", (1L << 32) + 90, "").resumeOffset())
                .isEqualTo(BinlogOffsets.offset("b.000002", 4));
    }

    @Test
    void refusesWhatDoesNotFit() {
        assertThatThrownBy(() -> BinlogOffsets.offset("b.134217728", 4))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("134,217,727");
    }
}
