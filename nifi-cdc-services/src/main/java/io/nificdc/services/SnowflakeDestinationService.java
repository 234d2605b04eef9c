package io.nificdc.services;

import io.nificdc.connectors.snowflake.SnowflakeSettings;
import io.nificdc.connectors.snowflake.SnowflakeWarehouse;
import io.nificdc.connectors.snowflake.StorageFormat;
import io.nificdc.connectors.snowflake.load.IngestionMethod;
import io.nificdc.connectors.snowflake.load.TopicIngestion;
import io.nificdc.connectors.snowflake.load.classic.ClassicLimits;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.connectors.sql.mapping.ConnectorSchemas;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import io.nificdc.services.api.PropertyChecks;
import io.nificdc.services.api.PropertyValues;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;
import org.jspecify.annotations.Nullable;

@Tags({"cdc", "snowflake", "iceberg", "destination"})
@CapabilityDescription("""
        Keeps the replicated tables in a Snowflake database, as standard or Iceberg tables. The drivers are included. \
        Verify checks the account's grants and settings, and loads a row into a schema that it drops again.""")
public class SnowflakeDestinationService extends AbstractDestinationService {
    public static final PropertyDescriptor STORAGE_FORMAT = new PropertyDescriptor.Builder()
            .name("Table Storage Format")
            .description(
                    "STANDARD, or ICEBERG with the database's volume, version and serialization policy. It cannot change once the connector has started.")
            .defaultValue(StorageFormat.STANDARD.name())
            .required(true)
            .addValidator(PropertyChecks.parsedBy(SnowflakeDestinationService::storageFormat))
            .build();
    public static final PropertyDescriptor INGESTION_METHOD = new PropertyDescriptor.Builder()
            .name("Ingestion Method")
            .description("""
                    Automatic, Snowpipe Streaming Classic, Snowpipe Streaming or Staged Files. Automatic is Snowpipe \
                    Streaming, or the classic one where Snowflake refuses that. Staged Files keeps the warehouse running, and also \
                    carries any batch whose rows are too large for the others. For Kafka topics it is Snowpipe, which needs no warehouse.""")
            .defaultValue("Automatic")
            .required(true)
            .addValidator(PropertyChecks.parsedBy(SnowflakeDestinationService::ingestionMethod))
            .build();

    public static final PropertyDescriptor CLIENT_LAG = new PropertyDescriptor.Builder()
            .name("Streaming Client Lag")
            .description(
                    "For Kafka topics: how long the classic streaming client may hold rows back, to write larger files. By default 1 sec, or 30 sec for Iceberg.")
            .addValidator(PropertyChecks.parsedBy(SnowflakeDestinationService::clientLag))
            .build();
    public static final PropertyDescriptor SHARED_CLIENT = new PropertyDescriptor.Builder()
            .name("Share Streaming Client")
            .description(
                    "For Kafka topics: whether all partitions on a node use one streaming client. With false each has its own, which Snowflake bills.")
            .defaultValue("true")
            .required(true)
            .addValidator(PropertyChecks.parsedBy(PropertyValues::flag))
            .build();

    public static final PropertyDescriptor CONTROL_SCHEMA = new PropertyDescriptor.Builder()
            .name("Control Schema")
            .description(
                    "The schema for this connector's own records. Each connector in one database needs its own. A connector that has started keeps the one that it has.")
            .defaultValue(ConnectorSchemas.CONTROL)
            .required(true)
            .addValidator(PropertyChecks.parsedBy(SnowflakeDestinationService::controlSchema))
            .build();

    public static final PropertyDescriptor MINIMUM_MERGE_INTERVAL = mergeIntervalProperty("5 min");

    public static final PropertyDescriptor MERGE_STATEMENTS = new PropertyDescriptor.Builder()
            .name("Concurrent Merge Statements")
            .description(
                    "How many tables a merge's transaction writes at once, from 1 to 64. The connector first checks that such statements roll back as one in your account, and otherwise runs them in turn.")
            .defaultValue(Integer.toString(SnowflakeSettings.DEFAULT_MERGE_STATEMENTS))
            .required(true)
            .addValidator(PropertyChecks.parsedBy(SnowflakeDestinationService::mergeStatements))
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return Stream.concat(
                        SnowflakeLoginProperties.ALL.stream(),
                        Stream.of(
                                CONTROL_SCHEMA,
                                STORAGE_FORMAT,
                                INGESTION_METHOD,
                                MINIMUM_MERGE_INTERVAL,
                                MERGE_STATEMENTS,
                                CLIENT_LAG,
                                SHARED_CLIENT,
                                NamingProperties.SCHEMA_PATTERN,
                                NamingProperties.RESOLUTION))
                .toList();
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        return PropertyChecks.validateTogether(
                "Snowflake login", context, () -> warehouse(context).close());
    }

    @Override
    Warehouse warehouse(PropertyContext context) {
        return warehouse(PropertyValues.of(context));
    }

    /**
     * Creates the warehouse, which connects only when it is first used.
     *
     * @throws IllegalArgumentException with a message for the user, if the values cannot work
     */
    public static Warehouse warehouse(Function<PropertyDescriptor, @Nullable String> values) {
        Function<PropertyDescriptor, String> text = PropertyValues.orDefaults(values);
        IngestionMethod method = ingestionMethod(text.apply(INGESTION_METHOD));
        SnowflakeLogin login = SnowflakeLoginProperties.read(values, System.getenv());
        if (method == IngestionMethod.SNOWPIPE_STREAMING_CLASSIC) {
            ClassicLimits.obstacle(login).ifPresent(reason -> {
                throw new IllegalArgumentException(reason);
            });
        }
        return new SnowflakeWarehouse(
                login,
                new SnowflakeSettings(
                        storageFormat(text.apply(STORAGE_FORMAT)),
                        method,
                        new TopicIngestion.Options(
                                clientLag(text.apply(CLIENT_LAG)), PropertyValues.flag(text.apply(SHARED_CLIENT))),
                        mergeStatements(text.apply(MERGE_STATEMENTS)),
                        controlSchema(text.apply(CONTROL_SCHEMA))));
    }

    private static String controlSchema(String typed) {
        return ConnectorSchemas.parseControl(PropertyValues.unquoted(typed));
    }

    private static int mergeStatements(String typed) {
        return PropertyValues.count(typed, 1, 64, "from 1 to 64");
    }

    private static @Nullable Duration clientLag(String typed) {
        return typed.isBlank()
                ? null
                : PropertyValues.duration(typed, Duration.ofSeconds(1), Duration.ofMinutes(10), "from 1 sec to 10 min");
    }

    private static StorageFormat storageFormat(String typed) {
        return PropertyValues.option(StorageFormat.class, typed, "STANDARD or ICEBERG");
    }

    private static IngestionMethod ingestionMethod(String typed) {
        return PropertyValues.option(
                IngestionMethod.class,
                typed,
                "Automatic, Snowpipe Streaming Classic, Snowpipe Streaming or Staged Files");
    }
}
