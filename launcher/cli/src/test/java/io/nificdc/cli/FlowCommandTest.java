package io.nificdc.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.nificdc.flows.FlowDescription;
import io.nificdc.servers.process.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

class FlowCommandTest {
    @TempDir
    Path folder;

    private static void flow(String name, Path output) throws IOException {
        CommandLine.populateCommand(new FlowCommand(), "--name", name, "--output", output.toString())
                .call();
    }

    static Stream<Arguments> names() {
        return Stream.of(
                Arguments.of("Shop EU", "Shop EU", "shop-eu"),
                Arguments.of("  ID\t\u00a0list\n", "ID list", "id-list"),
                Arguments.of(
                        "../Bücher & \"more\" 100%s #{x}", "../Bücher & \"more\" 100%s #{x}", "bucher-more-100-s-x"),
                Arguments.of("订单", "订单", "113bf3"),
                Arguments.of("x".repeat(300), "x".repeat(300), "x".repeat(60)));
    }

    @ParameterizedTest
    @MethodSource("names")
    void aCopyHasAGroupAndContextsOfItsOwn(String typed, String name, String suffix) throws IOException {
        Path output = folder.resolve("a new folder");
        flow(typed, output);

        assertThat(output.toFile().list()).hasSameSizeAs(FlowDescription.ALL);
        JsonNode copy = new ObjectMapper()
                .readTree(
                        output.resolve("mysql-to-snowflake-" + suffix + ".json").toFile());
        assertThat(copy.at("/flowContents/name").asText()).isEqualTo(name + ": MySQL to Snowflake");
        assertThat(copy.get("parameterContexts").findValuesAsText("name")).contains(name + ": MySQL Source Parameters");
        assertThat(copy.get("parameterContexts").propertyStream().map(Map.Entry::getKey))
                .hasSize(3)
                .allMatch(context -> context.startsWith(name + ": "));
        assertThat(copy.findValuesAsText("parameterContextName")).containsOnly(name + ": MySQL Ingestion Parameters");
    }

    @ParameterizedTest
    @CsvSource({"'', blank", "' \t\u00a0', blank"})
    void anUnusableNameIsRefused(String typed, String reason) {
        assertThatThrownBy(() -> flow(typed, folder)).hasMessageContaining(reason);
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void itReplacesOnlyAnEarlierCopyOfTheSameName() throws IOException {
        Path copy = folder.resolve("mysql-to-duckdb-shop-eu.json");
        flow("Shop EU", folder);
        String current = Files.readString(copy);
        Files.writeString(copy, current.replace(Checkout.VERSION, "0.0.1"));

        assertThatThrownBy(() -> flow("shop/eu", folder)).hasMessageContaining("does not define 'shop/eu: MySQL");
        flow("Shop EU", folder);
        assertThat(copy).content(UTF_8).isEqualTo(current);

        Files.writeString(copy, "my notes");
        assertThatThrownBy(() -> flow("Shop EU", folder)).hasMessageContaining("does not define");
        assertThatThrownBy(() -> flow("Shop EU", copy)).hasMessageContaining("is a file");
        assertThat(copy).hasContent("my notes");
    }

    @Test
    void aCopyNeverJoinsTheOriginals() throws IOException {
        Path link = Files.createSymbolicLink(folder.resolve("link"), Checkout.FLOW_DEFINITIONS);
        assertThatThrownBy(() -> flow("Shop EU", link)).hasMessageContaining("only the originals");
    }

    @Test
    void withoutANameItWritesTheOriginals() throws IOException {
        CommandLine.populateCommand(new FlowCommand(), "--output", folder.toString())
                .call();
        assertThat(FlowDescription.ALL)
                .allSatisfy(flow -> assertThat(folder.resolve(flow.fileName())).hasSameBinaryContentAs(flow.file()));
    }

    @ParameterizedTest
    @CsvSource({"Shop EU, _NIFI_CDC_SHOP_EU", "staging, _NIFI_CDC_STAGING_1", "Склад 1, _NIFI_CDC_1_[0-9A-F]{8}"})
    void aCopyHasAControlSchemaOfItsOwn(String name, String schema) throws IOException {
        flow(name, folder);

        JsonNode copy = new ObjectMapper()
                .readTree(folder.resolve("mysql-to-snowflake-" + FlowDescription.plainName(name) + ".json")
                        .toFile());
        assertThat(copy.get("parameterContexts").findParents("value"))
                .filteredOn(parameter -> parameter.path("name").asText().equals("Control Schema"))
                .singleElement()
                .satisfies(
                        parameter -> assertThat(parameter.get("value").asText()).matches(schema));
    }
}
