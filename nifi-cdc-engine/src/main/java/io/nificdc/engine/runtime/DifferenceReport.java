package io.nificdc.engine.runtime;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.nificdc.api.model.TableId;
import io.nificdc.engine.state.VerificationResult;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reports how a table's copy differed from its source. The samples hold keys, and no other values. */
public record DifferenceReport(
        TableId table, VerificationResult comparisonResult, Map<String, List<List<String>>> samples) {
    private static final ObjectMapper JSON = new ObjectMapper();

    public String toJson() {
        return JSON.createObjectNode()
                .put("schema", table.schema())
                .put("table", table.name())
                .put("checkedAt", Instant.ofEpochSecond(comparisonResult.at()).toString())
                .put("compared", comparisonResult.compared())
                .put("missing", comparisonResult.missing())
                .put("changed", comparisonResult.changed())
                .put("extra", comparisonResult.extra())
                .put("repaired", comparisonResult.repaired() ? comparisonResult.differences() : 0)
                .set("sampleKeys", JSON.valueToTree(new TreeMap<>(samples)))
                .toString();
    }
}
