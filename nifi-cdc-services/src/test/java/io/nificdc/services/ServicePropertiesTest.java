package io.nificdc.services;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.controller.NodeTypeProvider;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.util.MockControllerServiceInitializationContext;
import org.apache.nifi.util.MockProcessContext;
import org.apache.nifi.util.MockValidationContext;
import org.apache.nifi.util.NoOpProcessor;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServicePropertiesTest {
    static String faults(ControllerService service, Map<String, String> properties) throws InitializationException {
        TestRunner runner = TestRunners.newTestRunner(NoOpProcessor.class);
        runner.addControllerService("service", service, properties);
        MockProcessContext process = (MockProcessContext) runner.getProcessContext();
        ValidationContext context = new MockValidationContext(process).getControllerServiceValidationContext(service);
        return service.validate(context).stream()
                .filter(result -> !result.isValid())
                .map(ValidationResult::toString)
                .collect(joining());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            ignoreLeadingAndTrailingWhitespace = false,
            value = {
                "jdbc:mysql://db:3306/shop|",
                " jdbc:mariadb://db?sslMode=REQUIRED |",
                "MySQL://db|",
                "db:3306|must look like",
                "jdbc:postgresql://db|must look like",
                "jdbc:mysql://a,b|exactly one host",
                "jdbc:mysql://db?sslMode=sometimes|sometimes",
                "jdbc:mysql://db?Password=hunter2|holds a login",
                "jdbc:mysql://db?a=b&keyStorePassword=hunter2|holds a login",
                "jdbc:mysql://address=(host=db)(password=hunter2)|holds a login",
                "jdbc:mysql://db?pwd=hunter2|holds a login",
                "mysql://me:hunter2?@db|holds a login",
                "mysql://me:hunter2@db|holds a login"
            })
    void aUrlWorksOrIsExplainedWithoutItsSecret(String url, String fault) throws InitializationException {
        String faults = faults(new MySqlSourceService(), Map.of("MySQL Connection URL", url, "MySQL Username", "me"));

        assertThat(faults).matches(fault == null ? "" : ".*" + fault + ".*").doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            ignoreLeadingAndTrailingWhitespace = false,
            value = {
                "DuckDB File| \"/data/my copy.duckdb\" |",
                "DuckDB File|~/copy.duckdb|plain path",
                "DuckDB File|:memory:|plain path",
                "DuckDB Memory Limit| 512mb |",
                "DuckDB Memory Limit|512|such as 512 MB",
                "DuckDB Memory Limit|1 MB|at least 128 MB",
                "Object Identifier Resolution| case insensitive |",
                "Object Identifier Resolution|upper|CASE_SENSITIVE or",
                "Destination Schema Pattern|raw_${source.schema.name}|",
                "Destination Schema Pattern|${database}|only variables"
            })
    void aDestinationSettingWorksOrIsExplained(String property, String value, String fault)
            throws InitializationException {
        Map<String, String> properties = new HashMap<>(Map.of("DuckDB File", "copy.duckdb"));
        properties.put(property, value);

        assertThat(faults(new DuckDbDestinationService(), properties))
                .matches(fault == null ? "" : ".*" + fault + ".*");
    }

    @Test
    void duckDbSaysThatItIsNotForAClusterAndADisconnectedNodeHasNoState() throws InitializationException {
        NodeTypeProvider disconnected = new NodeTypeProvider() {
            @Override
            public boolean isConfiguredForClustering() {
                return true;
            }

            @Override
            public boolean isClustered() {
                return false;
            }

            @Override
            public boolean isPrimary() {
                return false;
            }
        };
        DuckDbDestinationService duckDb = new DuckDbDestinationService();
        StandardTableStateStore store = new StandardTableStateStore();
        for (ControllerService service : List.of(duckDb, store)) {
            service.initialize(new MockControllerServiceInitializationContext(service, "id") {
                @Override
                public NodeTypeProvider getNodeTypeProvider() {
                    return disconnected;
                }
            });
        }
        store.onEnabled();

        assertThat(duckDb.customValidate(null))
                .singleElement()
                .matches(result -> !result.isValid())
                .asString()
                .contains("cluster");
        assertThatThrownBy(store.engine().context().state()::read).hasMessageContaining("disconnected");
    }
}
