package io.nificdc.services;

import io.nificdc.connectors.duckdb.DuckDbWarehouse;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.services.api.PropertyChecks;
import io.nificdc.services.api.PropertyValues;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;

@Tags({"cdc", "duckdb", "destination"})
@CapabilityDescription("""
        Keeps the replicated tables in a DuckDB file on this machine. Only one process can hold such a file, so the \
        service releases it when idle or when asked through <file>.wanted, and waits while another process has it. \
        It does not work on a cluster.""")
public class DuckDbDestinationService extends AbstractDestinationService {
    private static final long MIN_MEMORY = 128L * 1024 * 1024;

    public static final PropertyDescriptor FILE = new PropertyDescriptor.Builder()
            .name("DuckDB File")
            .description(
                    "The path of the DuckDB file, such as /data/copy.duckdb. It is created if need be; its folder must exist.")
            .required(true)
            .addValidator(PropertyChecks.parsedBy(DuckDbDestinationService::path))
            .build();

    public static final PropertyDescriptor MEMORY_LIMIT = new PropertyDescriptor.Builder()
            .name("DuckDB Memory Limit")
            .description(
                    "The memory that DuckDB may use, outside NiFi's heap. At least 128 MB. It must hold the largest single row several times over.")
            .defaultValue("1 GB")
            .required(true)
            .addValidator(PropertyChecks.parsedBy(DuckDbDestinationService::memoryLimit))
            .build();

    public static final PropertyDescriptor MINIMUM_MERGE_INTERVAL = mergeIntervalProperty("0 sec");

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(
                FILE,
                MEMORY_LIMIT,
                MINIMUM_MERGE_INTERVAL,
                NamingProperties.SCHEMA_PATTERN,
                NamingProperties.RESOLUTION);
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        return List.of(new ValidationResult.Builder()
                .subject(FILE.getName())
                .valid(!getNodeTypeProvider().isConfiguredForClustering())
                .explanation("a DuckDB file belongs to one node, and this NiFi is a cluster. Use a standalone NiFi")
                .build());
    }

    @Override
    Warehouse warehouse(PropertyContext context) {
        return new DuckDbWarehouse(
                path(context.getProperty(FILE).getValue()),
                memoryLimit(context.getProperty(MEMORY_LIMIT).getValue()));
    }

    private static Path path(String typed) {
        String path = PropertyValues.unquoted(typed);
        if (path.isEmpty() || path.startsWith("~") || path.equals(":memory:") || path.startsWith("jdbc:")) {
            throw new IllegalArgumentException(
                    "it must be the plain path of a file, without ~, such as /data/copy.duckdb");
        }
        return Path.of(path);
    }

    private static long memoryLimit(String typed) {

        return PropertyValues.bytes(typed, MIN_MEMORY, Long.MAX_VALUE, "of at least 128 MB, such as 512 MB or 2 GB");
    }
}
