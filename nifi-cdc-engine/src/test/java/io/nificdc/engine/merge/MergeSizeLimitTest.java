package io.nificdc.engine.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.destination.MergeTooLargeException;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.Timeline;
import io.nificdc.engine.MemoryStorage;
import io.nificdc.engine.ReplicationEngine;
import io.nificdc.engine.state.ConnectorState;
import io.nificdc.engine.state.StateStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MergeSizeLimitTest {
    private static final TableId TABLE = new TableId("shop", "orders");

    private static Position at(long offset) {
        return new Position(Timeline.of("server"), offset, "log/" + offset, offset, 0, "");
    }

    @Test
    void aNewMergerTriesSmallerMergesOfABacklogBeforeItStopsATable() {
        MemoryStorage storage = new MemoryStorage();
        StateStore before = new ReplicationEngine(storage, (level, message) -> {}, Instant::now)
                .context()
                .state();
        for (int offset = 1; offset < 8; offset++) {
            Position left = at(offset);
            before.update(state -> state.withCheckpoint(at(left.offset() + 1))
                    .withStream(stream -> stream.recordCheckpoint(left, null)));
        }

        MergeSizeLimit limit = new MergeSizeLimit();
        ConnectorState state = new ReplicationEngine(storage, (level, message) -> {}, Instant::now)
                .context()
                .state()
                .read();
        MergeTooLargeException strain =
                new MergeTooLargeException("too large", TableException.fail(TABLE, "too large"), null);
        List<Long> tried = new ArrayList<>();
        do {
            limit.note(state);
            tried.add(limit.upTo(at(8), 0).offset());
        } while (limit.shrink(strain).isEmpty());

        assertThat(tried).containsExactly(8L, 4L, 2L, 1L, 1L, 1L);
    }

    @Test
    void anErrorThatHitsEveryTableStopsEverFewerOfThem() {
        MergeSizeLimit limit = new MergeSizeLimit();

        assertThat(Stream.generate(() -> failuresUntilStop(limit)).limit(6)).containsExactly(3, 6, 12, 24, 48, 48);
        limit.grow();
        assertThat(failuresUntilStop(limit)).isEqualTo(3);
    }

    private static int failuresUntilStop(MergeSizeLimit limit) {
        int failures = 1;
        while (limit.shrink(new MergeTooLargeException("incident", TableException.hold(TABLE, "incident"), null))
                .isEmpty()) {
            failures++;
        }
        return failures;
    }
}
