package io.nificdc.connectors.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class CheckpointPolicyTest {
    @Test
    void thePatienceOfAnOverdueCheckpointDoublesUntilItIsTaken() {
        CheckpointPolicy checkpoints = new CheckpointPolicy(Path.of("copy.duckdb.wal"));
        checkpoints.missedWhileOverdue();
        checkpoints.missedWhileOverdue();
        assertThat(checkpoints.patience()).hasSeconds(8);
        checkpoints.taken();
        assertThat(checkpoints.patience()).hasSeconds(2);
    }
}
