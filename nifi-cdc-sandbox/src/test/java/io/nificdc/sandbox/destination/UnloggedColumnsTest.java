package io.nificdc.sandbox.destination;

import io.nificdc.connectors.duckdb.DuckDbWarehouse;

import static io.nificdc.sandbox.destination.Workbench.A;
import static io.nificdc.sandbox.destination.Workbench.row;
import static io.nificdc.sandbox.destination.Workbench.schema;
import static io.nificdc.sandbox.destination.Workbench.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.core.destination.Judgement;
import io.nificdc.core.destination.Merge;
import io.nificdc.core.model.ColumnChoice;
import io.nificdc.core.model.Declaration;
import io.nificdc.core.model.Definition;
import io.nificdc.core.model.Generation;
import io.nificdc.core.model.TableSchema;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table without a key, whose deletes lack the values of a generated column. */
class UnloggedColumnsTest {
    private static final TableSchema KEYLESS = schema(value("n"), value("twice"));

    @ParameterizedTest
    @CsvSource({"2, 0", ", 2"})
    void aComparisonWithADeleteInFlightStillSeesTheirValues(Long copied, long differences, @TempDir Path folder) {
        try (Workbench bench = new Workbench(new DuckDbWarehouse(folder.resolve("copy.duckdb"), 1 << 28)).installed()) {
            Generation a = new Generation(A, 9, 1);
            Declaration source = new Declaration(KEYLESS, false, "", Set.of(), List.of("twice"));
            bench.destination.prepare(a, new Definition(KEYLESS, source, ColumnChoice.ALL, null));
            bench.publish(a);
            bench.journal(a, KEYLESS, row(6, 0, false, 1, copied), row(6, 1, false, 2, 4));
            long reading = Judgement.offsetOf(1);
            bench.journal(a, KEYLESS, row(reading, 0, false, 1, 2), row(reading, 1, false, 2, 4));
            bench.journal(a, KEYLESS, row(7, 0, true, 2, null), row(7, 1, false, 3, 6));

            Merge.Step step = Merge.Step.journal(a, 5).keeping(Merge.Kept.NOTHING, new Judgement(1, 6, 2, 0, false));

            assertThat(bench.merge(7, step).orElseThrow().getFirst().finding().differences())
                    .isEqualTo(differences);
        }
    }
}
