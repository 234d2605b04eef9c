package io.nificdc.engine.runtime;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.nificdc.api.model.TableId;
import io.nificdc.engine.state.VerificationResult;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** How a table differed from its source. It names keys, and no other values. */
public record DifferenceReport(TableId table, VerificationResult verdict, Map<String, List<List<String>>> samples) {
    private static final ObjectMapper JSON = new ObjectMapper();

    public String toJson() {
        return JSON.createObjectNode()
                .put("schema", table.schema())
                .put("table", table.name())
                .put("checkedAt", Instant.ofEpochSecond(verdict.at()).toString())
                .put("compared", verdict.compared())
                .put("missing", verdict.missing())
                .put("changed", verdict.changed())
                .put("extra", verdict.extra())
                .put("repaired", verdict.repaired() ? verdict.differences() : 0)
                .set("sampleKeys", JSON.valueToTree(new TreeMap<>(samples)))
                .toString();
    }
}
