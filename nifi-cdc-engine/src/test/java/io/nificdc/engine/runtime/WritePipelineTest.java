package io.nificdc.engine.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nificdc.api.destination.WritePacing;
import io.nificdc.api.error.UnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class WritePipelineTest {
    private final WritePipeline pipeline = new WritePipeline(new WritePacing(2, Duration.ofSeconds(7)));
    private final List<String> heard = new ArrayList<>();

    private final WritePipeline.Listener listener = new WritePipeline.Listener() {
        @Override
        public void finished(BatchWriter.Outcome outcome) {
            heard.add(outcome.name());
        }

        @Override
        public void returnToQueue() {
            heard.add("returned");
        }
    };

    private void submitFailing() {
        pipeline.submit(
                () -> () -> {
                    throw new UnavailableException("down");
                },
                listener);
    }

    private void settle() {
        pipeline.step(() -> 0);
    }

    private void settleAll() {
        while (!pipeline.isIdle()) {
            settle();
        }
    }

    @Test
    @Timeout(60)
    void allBatchesAreSentBeforeTheFirstHasToCommit() {
        Phaser allSent = new Phaser(50);
        for (int batch = 0; batch < 50; batch++) {
            pipeline.submit(
                    () -> {
                        allSent.arrive();
                        return () -> {
                            allSent.awaitAdvance(0);
                            return BatchWriter.Outcome.STORED;
                        };
                    },
                    listener);
        }

        settleAll();

        assertThat(heard).hasSize(50).containsOnly("STORED");
    }

    @Test
    @Timeout(60)
    void duringAnOutageEveryCallFailsAndAfterItNoneWaits() {
        submitFailing();
        assertThatThrownBy(this::settleAll).hasMessage("down");
        IntStream.range(0, 20)
                .parallel()
                .forEach(caller -> assertThatThrownBy(() -> pipeline.step(() -> {
                            submitFailing();
                            return 1;
                        }))
                        .hasMessage("down"));
        heard.clear();
        pipeline.submit(() -> () -> BatchWriter.Outcome.STORED, listener);
        settle();
        assertThat(heard).containsExactly("STORED");

        Phaser commit = new Phaser(2);
        pipeline.submit(
                () -> () -> {
                    commit.arriveAndAwaitAdvance();
                    return BatchWriter.Outcome.OBSOLETE;
                },
                listener);
        settle();
        commit.arriveAndAwaitAdvance();
        pipeline.close();
        assertThat(heard).endsWith("OBSOLETE");
    }
}
