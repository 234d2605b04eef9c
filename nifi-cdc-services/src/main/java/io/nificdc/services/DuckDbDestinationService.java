package io.nificdc.services;

import io.nificdc.connectors.duckdb.DuckDbWarehouse;
import io.nificdc.connectors.sql.Naming;
import io.nificdc.connectors.sql.SqlDestination;
import io.nificdc.core.destination.Destination;
import io.nificdc.services.api.Checks;
import io.nificdc.services.api.DestinationService;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.lifecycle.OnDisabled;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.annotation.lifecycle.OnShutdown;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.controller.VerifiableControllerService;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.DataUnit;

@Tags({"cdc", "duckdb", "destination"})
@CapabilityDescription("""
        Keeps the replicated tables in a DuckDB file on this machine. Only one process can hold such a file, so the \
        service lets go of it when idle or when asked through <file>.wanted, and waits while another process has it. \
        It does not work on a cluster.""")
public class DuckDbDestinationService extends AbstractControllerService
        implements DestinationService, VerifiableControllerService {
    private static final long LEAST_MEMORY = 128L * 1024 * 1024;

    public static final PropertyDescriptor FILE = new PropertyDescriptor.Builder()
            .name("DuckDB File")
            .description(
                    "The path of the DuckDB file, such as /data/copy.duckdb. It is created if need be; its folder must exist.")
            .required(true)
            .addValidator(Checks.parsedBy(DuckDbDestinationService::path))
            .build();

    public static final PropertyDescriptor MEMORY_LIMIT = new PropertyDescriptor.Builder()
            .name("DuckDB Memory Limit")
            .description(
                    "The memory that DuckDB may use, outside NiFi's heap. At least 128 MB. It must hold 2,048 rows of the widest table several times over.")
            .defaultValue("1 GB")
            .required(true)
            .addValidator(Checks.parsedBy(DuckDbDestinationService::memoryLimit))
            .build();

    private volatile Destination destination;

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(FILE, MEMORY_LIMIT, NamingProperties.SCHEMA_PATTERN, NamingProperties.RESOLUTION);
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        return List.of(new ValidationResult.Builder()
                .subject(FILE.getName())
                .valid(!getNodeTypeProvider().isConfiguredForClustering())
                .explanation("a DuckDB file belongs to one node, and this NiFi is a cluster. Use a standalone NiFi")
                .build());
    }

    @OnEnabled
    public void onEnabled(ConfigurationContext context) {
        destination = create(context);
    }

    /** NiFi does not disable services when it shuts down, and closing folds the write-ahead log into the file. */
    @OnDisabled
    @OnShutdown
    public void close() {
        if (destination != null) {
            destination.close();
        }
    }

    @Override
    public Destination destination() {
        return destination;
    }

    @Override
    public List<ConfigVerificationResult> verify(
            ConfigurationContext context, ComponentLog log, Map<String, String> attributes) {
        return Checks.verify(() -> {
            try (Destination proposed = create(context)) {
                return proposed.check();
            }
        });
    }

    private static Destination create(ConfigurationContext context) {
        Naming naming = NamingProperties.read(context);
        return new SqlDestination(
                new DuckDbWarehouse(
                        path(context.getProperty(FILE).getValue()),
                        memoryLimit(context.getProperty(MEMORY_LIMIT).getValue())),
                naming);
    }

    private static Path path(String typed) {
        String path = typed.strip().replaceFirst("^([\"'])(.*)\\1$", "$2");
        if (path.isEmpty() || path.startsWith("~") || path.equals(":memory:") || path.startsWith("jdbc:")) {
            throw new IllegalArgumentException(
                    "it must be the plain path of a file, without ~, such as /data/copy.duckdb");
        }
        return Path.of(path);
    }

    private static long memoryLimit(String typed) {
        String size = typed.strip().toUpperCase(Locale.ROOT);
        long bytes = DataUnit.DATA_SIZE_PATTERN.matcher(size).matches()
                ? DataUnit.parseDataSize(size, DataUnit.B).longValue()
                : 0;
        if (bytes < LEAST_MEMORY) {
            throw new IllegalArgumentException("it must be a size of at least 128 MB, such as 512 MB or 2 GB");
        }
        return bytes;
    }
}
