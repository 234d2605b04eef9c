package io.nificdc.connectors.duckdb;

import static io.nificdc.testkit.destination.DestinationFixture.A;
import static io.nificdc.testkit.destination.DestinationFixture.row;
import static io.nificdc.testkit.destination.DestinationFixture.schema;
import static io.nificdc.testkit.destination.DestinationFixture.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.destination.ComparisonRequest;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.model.ColumnSelection;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.ReplicationSpec;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.model.TableSchema;
import io.nificdc.testkit.destination.DestinationFixture;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table without a key, whose deletes lack the values of a generated column. */
@Tag("integration")
class UnloggedColumnsTest {
    private static final TableSchema KEYLESS = schema(value("n"), value("twice"));

    @ParameterizedTest
    @CsvSource({"2, 0", ", 2"})
    void aComparisonWithADeleteInFlightStillSeesTheirValues(Long copied, long differences, @TempDir Path folder) {
        try (DestinationFixture bench =
                new DestinationFixture(new DuckDbWarehouse(folder.resolve("copy.duckdb"), 1 << 28)).installed()) {
            Generation a = new Generation(A, 9, 1);
            SourceTableSchema source = new SourceTableSchema(KEYLESS, false, "", Set.of(), List.of("twice"));
            bench.destination.staging().prepare(a, new ReplicationSpec(KEYLESS, source, ColumnSelection.ALL, null));
            bench.publish(a);
            bench.journal(a, KEYLESS, row(6, 0, false, 1, copied), row(6, 1, false, 2, 4));
            long scan = ComparisonRequest.offsetOf(1);
            bench.journal(a, KEYLESS, row(scan, 0, false, 1, 2), row(scan, 1, false, 2, 4));
            bench.journal(a, KEYLESS, row(7, 0, true, 2, null), row(7, 1, false, 3, 6));

            Merge.Step step = Merge.Step.journal(a, 5)
                    .keeping(Merge.RetainedRows.NOTHING, new ComparisonRequest(1, 6, 2, 0, false));

            assertThat(bench.merge(7, step).orElseThrow().getFirst().finding().differences())
                    .isEqualTo(differences);
        }
    }
}
