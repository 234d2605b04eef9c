package io.nificdc.system;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nificdc.servers.process.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Makes the NAR and the definitions of a release before this one, which had fewer parameters and no load balancing. */
final class OlderRelease {
    static final String VERSION = "0.0.1";

    /** Of a processor and of a service, with a default and without. */
    private static final List<String> LATER_PARAMETERS =
            List.of("Fetch Size", "DuckDB Memory Limit", "Column Filter JSON");

    private OlderRelease() {}

    static Path nar(Path folder) throws IOException {
        return Nars.restamp(Checkout.NAR, VERSION, folder);
    }

    static Path definition(Path current, Path folder) throws IOException {
        JsonNode flow = new ObjectMapper()
                .readTree(Files.readString(current)
                        .replace(Checkout.VERSION, VERSION)
                        .replace("ROUND_ROBIN", "DO_NOT_LOAD_BALANCE"));
        for (String field : List.of("properties", "propertyDescriptors")) {
            flow.findValues(field).forEach(properties -> ((ObjectNode) properties).remove(LATER_PARAMETERS));
        }
        flow.findValues("parameters")
                .forEach(parameters -> ((ArrayNode) parameters)
                        .removeIf(parameter ->
                                LATER_PARAMETERS.contains(parameter.path("name").asText())));
        return Files.writeString(Files.createDirectories(folder).resolve(current.getFileName()), flow.toString());
    }
}
