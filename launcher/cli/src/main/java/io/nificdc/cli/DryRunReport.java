package io.nificdc.cli;

import io.nificdc.api.destination.Destination;
import io.nificdc.api.destination.DryRun;
import io.nificdc.api.health.CheckResult;
import io.nificdc.connectors.sql.SqlDestination;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.engine.rules.RememberedRules;
import io.nificdc.engine.runtime.IngestionType;
import io.nificdc.engine.snapshot.StartPreview;
import io.nificdc.processors.DeleteRuleProperties;
import io.nificdc.processors.StartProperties;
import io.nificdc.servers.copy.Copy;
import io.nificdc.servers.copy.DuckDbCopy;
import io.nificdc.services.NamingProperties;
import io.nificdc.services.api.PropertyValues;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;
import org.apache.nifi.components.PropertyDescriptor;
import org.jspecify.annotations.Nullable;

/** Prints what {@code ./cdc run} would do, without starting NiFi. */
final class DryRunReport {
    private DryRunReport() {}

    static int ofTables(
            StartPreview preview,
            Copy copy,
            boolean hasRunBefore,
            Function<PropertyDescriptor, @Nullable String> values)
            throws IOException {
        boolean adopts =
                StartProperties.ingestionType(PropertyValues.orDefaults(values).apply(StartProperties.INGESTION_TYPE))
                        == IngestionType.INCREMENTAL;
        return print(copy, warehouse -> {
            Destination destination = new SqlDestination(warehouse, NamingProperties.read(values));
            DryRun dryRun = destination.newDryRun().orElseThrow();
            List<CheckResult> checks = new ArrayList<>(
                    preview.check(destination.tables(), (table, spec) -> dryRun.statements(table, spec, adopts)));
            checks.addAll(DeleteRuleProperties.read(values)
                    .check(
                            preview.selected(),
                            destination.tables().ownedTables().keySet(),
                            RememberedRules.in(destination.tables()).hardDeletes()));
            if (!hasRunBefore
                    && !adopts
                    && destination.control().read().isPresent()
                    && !destination.control().isAbandoned()) {
                checks.add(
                        CheckResult.failed(
                                "Installation",
                                destination.uri()
                                        + " belongs to another connector. Give its --folder, or take it over with -p 'Ingestion Type=incremental'"));
            }
            return checks;
        });
    }

    /** Returns the exit code. */
    static int print(Copy copy, Function<Warehouse, List<CheckResult>> preview) throws IOException {
        // Opening a missing DuckDB file would create it, so a temporary file is inspected instead.
        Path scratch = Files.createTempDirectory("nifi-cdc-dry-run");
        Copy inspected = copy instanceof DuckDbCopy duckDb && Files.notExists(duckDb.file())
                ? new DuckDbCopy(scratch.resolve("copy.duckdb"))
                : copy;
        List<CheckResult> checks;
        try (Warehouse warehouse = inspected.warehouse()) {
            checks = preview.apply(warehouse);
        } finally {
            FileUtils.deleteDirectory(scratch.toFile());
        }
        for (CheckResult check : checks) {
            System.out.println((check.passed() ? "" : "! ") + check.step());
            System.out.println(check.explanation().indent(4));
        }
        boolean passed = checks.stream().allMatch(CheckResult::passed);
        System.out.println(
                "No data has moved. " + (passed ? "Leave out --dry-run to start." : "Fix what is marked with !"));
        return passed ? 0 : 1;
    }
}
