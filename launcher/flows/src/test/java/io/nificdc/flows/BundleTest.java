package io.nificdc.flows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.nificdc.servers.process.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.processor.Processor;
import org.junit.jupiter.api.Test;

class BundleTest {
    @Test
    void theFlowDefinitionsAreCurrent() throws IOException {
        for (FlowDescription flow : FlowDescription.ALL) {
            assertThat(Files.readString(Checkout.FLOW_DEFINITIONS.resolve(flow.fileName())))
                    .as("Run ./cdc flow")
                    .isEqualTo(FlowJson.of(flow));
        }
    }

    /** NiFi imports an unregistered component, but does not offer it, and loses it when the NAR's version changes. */
    @Test
    void everyComponentOfTheFlowsIsRegistered() throws IOException {
        List<String> registered = Stream.of(Processor.class, ControllerService.class)
                .flatMap(kind -> ServiceLoader.load(kind).stream())
                .map(provider -> provider.type().getName())
                .toList();
        for (FlowDescription flow : FlowDescription.ALL) {
            JsonNode definition = new ObjectMapper().readTree(FlowJson.of(flow));
            assertThat(definition.findParents("bulletinLevel"))
                    .isNotEmpty()
                    .allSatisfy(component -> assertThat(registered)
                            .contains(component.path("type").asText()));
        }
    }

    @Test
    void everyParameterIsDescribedInTheFlowAndInTheManual() throws IOException {
        assertThat(ParameterReference.FILE).content(UTF_8).as("Run ./cdc flow").isEqualTo(ParameterReference.text());
        assertThat(FlowDescription.ALL.stream().flatMap(flow -> flow.parameters().stream()))
                .allSatisfy(parameter -> assertThat(parameter.getDescription()).isNotBlank());
    }
}
