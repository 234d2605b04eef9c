package io.nificdc.engine.merge;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.model.Position;
import java.time.Instant;
import java.util.List;

/** Reports the position that one merge has reached, and what it did to each table. */
public record MergeReport(Position position, List<Merge.Result> tables) {
    private static final ObjectMapper JSON = new ObjectMapper();

    public String toJson() {
        ObjectNode report = JSON.createObjectNode()
                .put("position", position.label())
                .put("sourceTime", position.sourceTime().map(Instant::toString).orElse(null));
        ArrayNode merged = report.putArray("tables");
        for (Merge.Result table : tables) {
            merged.addObject()
                    .put("schema", table.table().schema())
                    .put("table", table.table().name())
                    .put("snapshot", table.published())
                    .put("changedKeys", table.changedKeys())
                    .put("rows", table.rows());
        }
        return report.toString();
    }
}
