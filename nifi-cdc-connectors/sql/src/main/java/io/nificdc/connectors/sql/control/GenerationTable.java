package io.nificdc.connectors.sql.control;

import io.nificdc.api.codec.ModelCodecs;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.mapping.NameMapping;
import io.nificdc.connectors.sql.mapping.TableMapping;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The control table with a row for each generation: its names in the destination, its spec and its watermark. */
public final class GenerationTable {
    private static final String IS_GENERATION =
            " WHERE SOURCE_SCHEMA = ? AND SOURCE_TABLE = ? AND ADDED_AT = ? AND GENERATION = ?";

    private final Session session;
    private final String generations;
    private final String installation;

    GenerationTable(Session session, String generations, String installation) {
        this.session = session;
        this.generations = generations;
        this.installation = installation;
    }

    public void record(TableMapping mapping) throws SQLException {
        if (mapping(mapping.generation()).isEmpty()) {
            session.execute(
                    "INSERT INTO " + generations + " VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)",
                    mapping.source().schema(),
                    mapping.source().name(),
                    mapping.generation().addedAt(),
                    mapping.generation().number(),
                    mapping.target().schema(),
                    mapping.target().name(),
                    mapping.resolution().name(),
                    ModelCodecs.REPLICATION_SPEC.toJson(mapping.spec()));
        }
    }

    public void setWatermark(Generation generation, long watermark) throws SQLException {
        session.execute(
                "UPDATE " + generations + " SET WATERMARK = " + watermark + IS_GENERATION + " AND WATERMARK IS NULL",
                key(generation));
    }

    public void clearWatermark(Generation generation) throws SQLException {
        session.execute("UPDATE " + generations + " SET WATERMARK = NULL" + IS_GENERATION, key(generation));
    }

    public Optional<TableMapping> mapping(Generation generation) throws SQLException {
        return session.queryFirst(
                "SELECT TARGET_SCHEMA, TARGET_TABLE, RESOLUTION, DEFINITION FROM " + generations + IS_GENERATION,
                row -> mapping(generation, row, 1),
                key(generation));
    }

    private static TableMapping mapping(Generation generation, ResultSet row, int firstColumn) throws SQLException {
        return new TableMapping(
                generation,
                ControlValues.name(row, firstColumn),
                NameMapping.Resolution.valueOf(row.getString(firstColumn + 2)),
                ControlValues.fromJson(row.getString(firstColumn + 3), ModelCodecs.REPLICATION_SPEC));
    }

    public TableMapping requireMapping(Generation generation) throws SQLException {
        return mapping(generation)
                .orElseThrow(() ->
                        TableException.reload(generation.table(), "the destination has no record of its journal"));
    }

    /**
     * Advances the watermarks only if the merge's compare-and-set still holds. A warehouse may roll back a transaction
     * that stalls, and then commit the remaining statements one by one.
     */
    public void moveWatermarks(Merge merge, List<Generation> merged) throws SQLException {
        List<Object> parameters = new ArrayList<>(List.of(
                merge.upTo().offset(),
                merge.installation(),
                merge.mergesBefore() + 1,
                merge.upTo().offset()));
        merged.forEach(generation -> parameters.addAll(List.of(key(generation))));
        String keys = String.join(", ", Collections.nCopies(merged.size(), "(?, ?, ?, ?)"));
        long moved = session.execute(
                "UPDATE " + generations + " SET WATERMARK = ? WHERE EXISTS (SELECT 1 FROM " + installation
                        + " WHERE ID = ? AND MERGES = ? AND WATERMARK = ?) AND (SOURCE_SCHEMA, SOURCE_TABLE, ADDED_AT, GENERATION) IN ("
                        + keys + ")",
                parameters.toArray());
        if (moved < merged.size()) {
            throw new SQLTransientException("the control tables changed during a merge");
        }
    }

    /** Returns an expression for the stored watermark, whose parameters are a generation's {@link #key}. */
    public String storedWatermark() {
        return "(SELECT max(WATERMARK) FROM " + generations + IS_GENERATION + ")";
    }

    public List<TableMapping> mappings() throws SQLException {
        return mappingsWhere("");
    }

    /** Returns the generations of a table whose journals are being merged into its copy. */
    public List<TableMapping> mergedMappings(TableId source) throws SQLException {
        return mappingsWhere(ControlTables.IS_SOURCE + " AND WATERMARK IS NOT NULL", source.schema(), source.name());
    }

    private List<TableMapping> mappingsWhere(String condition, Object... parameters) throws SQLException {
        return session.query(
                "SELECT SOURCE_SCHEMA, SOURCE_TABLE, ADDED_AT, GENERATION, TARGET_SCHEMA, TARGET_TABLE, RESOLUTION, DEFINITION FROM "
                        + generations + condition,
                row -> mapping(generation(row), row, 5),
                parameters);
    }

    public void forget(Generation generation) throws SQLException {
        session.execute("DELETE FROM " + generations + IS_GENERATION, key(generation));
    }

    public boolean hasGenerations(TableId source) throws SQLException {
        return session.queryLong(
                        "SELECT count(*) FROM " + generations + ControlTables.IS_SOURCE, source.schema(), source.name())
                > 0;
    }

    static Generation generation(ResultSet row) throws SQLException {
        return new Generation(ControlValues.name(row, 1), row.getLong(3), row.getInt(4));
    }

    public static Object[] key(Generation generation) {
        return new Object[] {
            generation.table().schema(), generation.table().name(), generation.addedAt(), generation.number()
        };
    }
}
