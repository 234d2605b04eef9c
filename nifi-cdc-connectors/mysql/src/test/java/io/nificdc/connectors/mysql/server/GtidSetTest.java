package io.nificdc.connectors.mysql.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GtidSetTest {
    private static final String A = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
    private static final String B = "b0000000-0000-0000-0000-000000000001";

    @Test
    void keepsOriginsGapsAndTagsHoweverTheyAreWritten() {
        GtidSet set = GtidSet.parse(
                " " + B.toUpperCase(Locale.ROOT) + ":7:1-3:4,\r\n" + A + ":9:Blue:2-5:red:1,\\n" + A + ":blue:6 ,");

        assertThat(set).hasToString(A + ":9," + A + ":blue:2-6," + A + ":red:1," + B + ":1-4:7");
        assertThat(GtidSet.parse(set.toString())).hasToString(set.toString());
        assertThat(set.containsAll(GtidSet.parse(B + ":2-4," + A + ":red:1"))).isTrue();
        assertThat(set.containsAll(GtidSet.parse(B + ":4-7"))).isFalse();
        assertThat(set.containsAll(GtidSet.parse(A + ":1"))).isFalse();
    }

    @Test
    void inMariaDbANumberStandsForAllBeforeIt() {
        GtidSet set = GtidSet.parse("0-1-100,7-2-5");
        set.add(new GtidSet.Gtid("0-1", 104));

        assertThat(set).hasToString("0-1-104,7-2-5");
        assertThat(Stream.of(new GtidSet.Gtid("0-9", 105), new GtidSet.Gtid("8-1", 1)))
                .noneMatch(set::leavesGap);
        assertThat(Stream.of(new GtidSet.Gtid("7-2", 7), new GtidSet.Gtid("8-1", 2)))
                .allMatch(set::leavesGap);
        assertThat(set.containsAll(GtidSet.parse("0-1-102"))).isTrue();
        assertThat(set.containsAll(GtidSet.parse("0-2-1"))).isFalse();
    }

    @Test
    void holdsJustWhatWasAddedInAnyOrder() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            GtidSet set = new GtidSet();
            Set<Long> added = random.longs(25, 1, 40).boxed().collect(Collectors.toCollection(LinkedHashSet::new));
            added.forEach(number -> set.add(new GtidSet.Gtid(A, number)));

            assertThat(LongStream.range(0, 50).filter(number -> set.contains(new GtidSet.Gtid(A, number))))
                    .containsExactlyInAnyOrderElementsOf(added);
            assertThat(StringUtils.countMatches(set.toString(), ':'))
                    .isEqualTo(added.stream()
                            .filter(number -> !added.contains(number - 1))
                            .count());
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "binlog",
                A,
                A + ":",
                A + ":0",
                A + ":5-3",
                A + ":blue",
                A + ":1:no-tag:2",
                A + ":9999999999999999999"
            })
    void refusesAnythingElse(String text) {
        assertThatThrownBy(() -> GtidSet.parse(text)).isInstanceOf(IllegalArgumentException.class);
    }
}
