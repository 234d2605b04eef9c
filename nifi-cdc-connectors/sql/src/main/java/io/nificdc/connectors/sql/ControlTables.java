package io.nificdc.connectors.sql;

import io.nificdc.api.codec.JsonCodec;
import io.nificdc.api.codec.ModelCodecs;
import io.nificdc.api.codec.StoredFormat;
import io.nificdc.api.destination.ControlState;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.destination.StagingTable;
import io.nificdc.api.destination.StatusUpdate;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.ColumnSelection;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.Generation;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.dialect.TableFormat;
import io.nificdc.connectors.sql.mapping.ConnectorSchemas;
import io.nificdc.connectors.sql.mapping.NameMapping;
import io.nificdc.connectors.sql.mapping.TableMapping;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The connector's own records in the destination: its installation, its generations and the tables that it owns. */
final class ControlTables {
    private static final String SCHEMA = ConnectorSchemas.CONTROL;
    static final TableId INSTALLATION = new TableId(SCHEMA, "INSTALLATION");

    private static final TableId OWNED_TABLES = new TableId(SCHEMA, "OWNED_TABLES");
    private static final int FORMAT = 2;
    private static final String IS_GENERATION =
            " WHERE SOURCE_SCHEMA = ? AND SOURCE_TABLE = ? AND ADDED_AT = ? AND GENERATION = ?";
    private static final String IS_SOURCE = " WHERE SOURCE_SCHEMA = ? AND SOURCE_TABLE = ?";
    private static final String IS_TARGET = " WHERE TARGET_SCHEMA = ? AND TARGET_TABLE = ?";

    /** The source table that a destination table belongs to, and the columns that it was last given, if ever, by the generation with that number. */
    record Owner(TableId source, TableSchema published, int generation) {}

    private final Session session;
    private final Dialect dialect;
    private final String installation;
    private final String generations;
    private final String owners;

    ControlTables(Session session, Dialect dialect) {
        this.session = session;
        this.dialect = dialect;
        this.installation = dialect.table(INSTALLATION);
        this.generations = dialect.table(new TableId(SCHEMA, "GENERATIONS"));
        this.owners = dialect.table(OWNED_TABLES);
    }

    void install(String id, TableFormat format) throws SQLException {
        session.execute(dialect.createSchema(SCHEMA));
        KeptRows.create(session, dialect);
        create(
                generations,
                "SOURCE_SCHEMA %1$s, SOURCE_TABLE %1$s, ADDED_AT %2$s, GENERATION %2$s, TARGET_SCHEMA %1$s, TARGET_TABLE %1$s, RESOLUTION %1$s, DEFINITION %1$s, WATERMARK %2$s");
        create(
                owners,
                "TARGET_SCHEMA %1$s, TARGET_TABLE %1$s, SOURCE_SCHEMA %1$s, SOURCE_TABLE %1$s, DEFINITION %1$s, GENERATION %2$s, COLUMN_CHOICE %1$s");
        create(
                installation,
                "FORMAT_VERSION %2$s, ID %1$s, MERGES %2$s, WATERMARK %2$s, MERGED_POSITION %1$s, TABLE_FORMAT %1$s, RESUME_AT %1$s, SOURCE_TIME %3$s, CURRENT_AT %3$s");
        session.execute(
                "INSERT INTO " + installation
                        + " SELECT ?, ?, 0, 0, NULL, ?, NULL, NULL, NULL WHERE NOT EXISTS (SELECT 1 FROM "
                        + installation + ")",
                FORMAT,
                id,
                format.name());
    }

    /** Starts afresh under another id, unless somebody else has been quicker. */
    void startAfresh(String abandoned, String id, TableFormat format) throws SQLException {
        if (session.execute(
                        "UPDATE " + installation
                                + " SET FORMAT_VERSION = ?, ID = ?, MERGES = 0, WATERMARK = 0, MERGED_POSITION = NULL, RESUME_AT = NULL, SOURCE_TIME = NULL, CURRENT_AT = NULL, TABLE_FORMAT = ? WHERE ID = ?",
                        FORMAT,
                        id,
                        format.name(),
                        abandoned)
                > 0) {
            session.execute("DELETE FROM " + generations);
            session.execute("DELETE FROM " + owners);
        }
    }

    boolean isOutdated() throws SQLException {
        return session.queryLong("SELECT count(*) FROM " + installation + " WHERE FORMAT_VERSION < ?", FORMAT) > 0;
    }

    void markUpToDate() throws SQLException {
        session.execute("UPDATE " + installation + " SET FORMAT_VERSION = ? WHERE FORMAT_VERSION < ?", FORMAT, FORMAT);
    }

    boolean isOwnedBy(String id) throws SQLException {
        return session.queryLong("SELECT count(*) FROM " + installation + " WHERE ID = ?", id) > 0;
    }

    void takeOver(String earlier, String id) throws SQLException {
        session.execute("UPDATE " + installation + " SET ID = ? WHERE ID = ?", id, earlier);
    }

    private void create(String table, String columns) throws SQLException {
        session.execute("CREATE TABLE IF NOT EXISTS " + table + " ("
                + columns.formatted(
                        dialect.type(ColumnType.TEXT), dialect.type(ColumnType.LONG), dialect.type(ColumnType.DATETIME))
                + ")");
    }

    Optional<ControlState> catalog(NameMapping naming, TableFormat format) throws SQLException {
        NavigableSet<Generation> recorded = new TreeSet<>();
        Set<Generation> usable = new HashSet<>();
        Map<Generation, Long> watermarks = new HashMap<>();
        // The merge count is read first: if it still holds at the next merge, so do the watermarks.
        List<ControlState> catalog = session.query("SELECT * FROM " + installation + " ORDER BY ID", row -> {
            StoredFormat.requireKnown("The control schema " + SCHEMA, row.getLong("FORMAT_VERSION"), FORMAT);
            String position = row.getString("RESUME_AT");
            return new ControlState(
                    row.getString("ID"),
                    row.getLong("MERGES"),
                    row.getLong("WATERMARK"),
                    position == null ? null : fromJson(position, ModelCodecs.POSITION),
                    recorded,
                    usable,
                    watermarks,
                    mismatch(row.getString("TABLE_FORMAT"), format.name()));
        });
        session.query(
                "SELECT SOURCE_SCHEMA, SOURCE_TABLE, ADDED_AT, GENERATION, TARGET_SCHEMA, TARGET_TABLE, WATERMARK, RESOLUTION FROM "
                        + generations,
                row -> {
                    Generation generation = generation(row);
                    recorded.add(generation);
                    if (name(row, 5).equals(naming.table(generation.table()))
                            && row.getString(8).equals(naming.resolution().name())) {
                        usable.add(generation);
                    }
                    if (row.getObject(7) != null) {
                        watermarks.put(generation, row.getLong(7));
                    }
                    return generation;
                });
        return catalog.stream().findFirst();
    }

    private static @Nullable String mismatch(String stored, String wanted) {
        return stored.equals(wanted)
                ? null
                : "The tables are " + stored + ", but the settings now ask for " + wanted
                        + ". Set Table Storage Format and the database's ICEBERG_VERSION_DEFAULT back, and nothing is lost. Or switch: 1. Stop the connector. 2. Delete its process group."
                        + " 3. Drop the replicated schemas or tables, or choose another database; " + SCHEMA
                        + " may stay. 4. Import the flow again, and start it with the new settings.";
    }

    boolean isCurrent(Merge merge) throws SQLException {
        return session.queryLong(
                        "SELECT count(*) FROM " + installation + " WHERE ID = ? AND MERGES = ? AND WATERMARK <= ?",
                        merge.installation(),
                        merge.mergesBefore(),
                        merge.upTo().offset())
                > 0;
    }

    /** A commit succeeds even if its transaction has been rolled back meanwhile. */
    boolean shows(Merge merge) throws SQLException {
        return session.queryLong(
                        "SELECT count(*) FROM " + installation + " WHERE MERGES > ? AND WATERMARK >= ?",
                        merge.mergesBefore(),
                        merge.upTo().offset())
                > 0;
    }

    /** The compare-and-set that every merge must win. */
    boolean claim(Merge merge) throws SQLException {
        String sourceTime = inUtc(merge.upTo().sourceTime().orElse(null));
        String time = dialect.parameter(ColumnType.DATETIME);
        return session.execute(
                        "UPDATE " + installation
                                + " SET MERGES = MERGES + 1, WATERMARK = ?, MERGED_POSITION = ?, RESUME_AT = ?, SOURCE_TIME = "
                                + time
                                + ", CURRENT_AT = COALESCE(" + (merge.steps().isEmpty() ? "CURRENT_AT, " : "") + time
                                + ", " + dialect.now()
                                + ") WHERE ID = ? AND MERGES = ? AND WATERMARK <= ?",
                        merge.upTo().offset(),
                        merge.upTo().label(),
                        ModelCodecs.POSITION.toJson(merge.upTo()),
                        sourceTime,
                        sourceTime,
                        merge.installation(),
                        merge.mergesBefore(),
                        merge.upTo().offset())
                > 0;
    }

    /** False if another installation has taken over, or a merge has passed the heartbeat. */
    boolean noteStatus(String id, StatusUpdate.@Nullable Heartbeat heartbeat) throws SQLException {
        if (heartbeat == null) {
            return isOwnedBy(id);
        }
        String time = dialect.parameter(ColumnType.DATETIME);
        return session.execute(
                        "UPDATE " + installation + " SET MERGED_POSITION = ?, SOURCE_TIME = " + time + ", CURRENT_AT = "
                                + time + " WHERE ID = ? AND WATERMARK <= ?",
                        heartbeat.position().label(),
                        inUtc(heartbeat.position().sourceTime().orElse(null)),
                        inUtc(heartbeat.at()),
                        id,
                        heartbeat.position().offset())
                > 0;
    }

    static @Nullable String inUtc(@Nullable Instant time) {
        return time == null
                ? null
                : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                        time.truncatedTo(ChronoUnit.MILLIS).atOffset(ZoneOffset.UTC));
    }

    void record(TableMapping mapping) throws SQLException {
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

    void setWatermark(Generation generation, long watermark) throws SQLException {
        session.execute(
                "UPDATE " + generations + " SET WATERMARK = " + watermark + IS_GENERATION + " AND WATERMARK IS NULL",
                key(generation));
    }

    void clearWatermark(Generation generation) throws SQLException {
        session.execute("UPDATE " + generations + " SET WATERMARK = NULL" + IS_GENERATION, key(generation));
    }

    Optional<TableMapping> mapping(Generation generation) throws SQLException {
        return session.queryFirst(
                "SELECT TARGET_SCHEMA, TARGET_TABLE, RESOLUTION, DEFINITION FROM " + generations + IS_GENERATION,
                row -> mapping(generation, row, 1),
                key(generation));
    }

    private static TableMapping mapping(Generation generation, ResultSet row, int firstColumn) throws SQLException {
        return new TableMapping(
                generation,
                name(row, firstColumn),
                NameMapping.Resolution.valueOf(row.getString(firstColumn + 2)),
                fromJson(row.getString(firstColumn + 3), ModelCodecs.REPLICATION_SPEC));
    }

    TableMapping requireMapping(Generation generation) throws SQLException {
        return mapping(generation)
                .orElseThrow(() ->
                        TableException.reload(generation.table(), "the destination has no record of its journal"));
    }

    /** A destination may roll back a transaction that stalls, and run the rest one by one. So the claim must still stand. */
    void moveWatermarks(Merge merge, List<Generation> merged) throws SQLException {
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

    /** An expression whose parameters are a generation's {@link #key}. */
    String storedWatermark() {
        return "(SELECT max(WATERMARK) FROM " + generations + IS_GENERATION + ")";
    }

    /** The tables whose existence shows that the installation is in use: the published ones, or before that the journals. */
    List<TableId> vitalTables() throws SQLException {
        List<TableId> vital = new ArrayList<>();
        session.query(
                "SELECT TARGET_SCHEMA, TARGET_TABLE, DEFINITION FROM " + owners,
                row -> !fromJson(row.getString(3), ModelCodecs.TABLE_SCHEMA).equals(TableMapping.NEVER_PUBLISHED)
                        && vital.add(name(row, 1)));
        if (vital.isEmpty()) {
            for (TableMapping mapping : mappings()) {
                vital.add(mapping.journal(dialect));
                // That is where it is until format 1 has been upgraded.
                vital.add(TableMapping.beside(mapping.target(), mapping.generation(), StagingTable.Role.JOURNAL));
            }
        }
        return vital.stream().distinct().toList();
    }

    List<TableMapping> mappings() throws SQLException {
        return mappingsWhere("");
    }

    /** A table's generations that merges feed its copy from. */
    List<TableMapping> mergedMappings(TableId source) throws SQLException {
        return mappingsWhere(IS_SOURCE + " AND WATERMARK IS NOT NULL", source.schema(), source.name());
    }

    private List<TableMapping> mappingsWhere(String condition, Object... parameters) throws SQLException {
        return session.query(
                "SELECT SOURCE_SCHEMA, SOURCE_TABLE, ADDED_AT, GENERATION, TARGET_SCHEMA, TARGET_TABLE, RESOLUTION, DEFINITION FROM "
                        + generations + condition,
                row -> mapping(generation(row), row, 5),
                parameters);
    }

    void forget(Generation generation) throws SQLException {
        session.execute("DELETE FROM " + generations + IS_GENERATION, key(generation));
    }

    boolean hasGenerations(TableId source) throws SQLException {
        return session.queryLong("SELECT count(*) FROM " + generations + IS_SOURCE, source.schema(), source.name()) > 0;
    }

    Optional<Owner> owner(TableId target) throws SQLException {
        return session.queryFirst(
                "SELECT SOURCE_SCHEMA, SOURCE_TABLE, DEFINITION, GENERATION FROM " + owners + IS_TARGET,
                row -> new Owner(name(row, 1), fromJson(row.getString(3), ModelCodecs.TABLE_SCHEMA), row.getInt(4)),
                dialect.fold(target.schema()),
                dialect.fold(target.name()));
    }

    /** See {@link Copies#ownedTables}. */
    Map<TableId, Integer> ownedTables() throws SQLException {
        Map<TableId, Integer> tables = new TreeMap<>();
        session.query(
                "SELECT SOURCE_SCHEMA, SOURCE_TABLE, GENERATION FROM " + owners,
                row -> tables.merge(name(row, 1), row.getInt(3), Math::max));
        return tables;
    }

    /** The choice of columns under which each table's newest copy was last shaped. */
    Map<TableId, ColumnSelection> choices() throws SQLException {
        Map<TableId, ColumnSelection> choices = new TreeMap<>();
        session.query(
                        "SELECT SOURCE_SCHEMA, SOURCE_TABLE, COLUMN_CHOICE FROM " + owners + " ORDER BY GENERATION",
                        row -> Map.entry(name(row, 1), fromJson(row.getString(3), ModelCodecs.COLUMN_SELECTION)))
                .forEach(table -> choices.put(table.getKey(), table.getValue()));
        return choices;
    }

    /** The copies that a source table has been published to, newest first, each with the columns that it was last given. */
    Map<TableId, TableSchema> targets(TableId source) throws SQLException {
        Map<TableId, TableSchema> targets = new LinkedHashMap<>();
        session.query(
                        "SELECT TARGET_SCHEMA, TARGET_TABLE, DEFINITION FROM " + owners + IS_SOURCE
                                + " ORDER BY GENERATION DESC",
                        row -> Map.entry(name(row, 1), fromJson(row.getString(3), ModelCodecs.TABLE_SCHEMA)),
                        source.schema(),
                        source.name())
                .forEach(target -> targets.put(target.getKey(), target.getValue()));
        targets.values().removeIf(TableMapping.NEVER_PUBLISHED::equals);
        return targets;
    }

    void setOwner(TableMapping mapping, Owner owner) throws SQLException {
        TableId target = mapping.target();
        String schema = dialect.fold(target.schema());
        String table = dialect.fold(target.name());
        session.execute("DELETE FROM " + owners + IS_TARGET, schema, table);
        session.execute(
                "INSERT INTO " + owners + " VALUES (?, ?, ?, ?, ?, ?, ?)",
                schema,
                table,
                owner.source.schema(),
                owner.source.name(),
                ModelCodecs.TABLE_SCHEMA.toJson(owner.published),
                owner.generation,
                ModelCodecs.COLUMN_SELECTION.toJson(mapping.spec().columnSelection()));
    }

    /** A compare-and-set: false if somebody else has recorded this alteration, or a later one. */
    boolean recordAlteration(TableMapping mapping) throws SQLException {
        return session.execute(
                        "UPDATE " + owners + " SET DEFINITION = ?, GENERATION = ?, COLUMN_CHOICE = ?" + IS_TARGET
                                + " AND GENERATION < ?",
                        ModelCodecs.TABLE_SCHEMA.toJson(mapping.schema()),
                        mapping.generation().number(),
                        ModelCodecs.COLUMN_SELECTION.toJson(mapping.spec().columnSelection()),
                        dialect.fold(mapping.target().schema()),
                        dialect.fold(mapping.target().name()),
                        mapping.generation().number())
                > 0;
    }

    private static Generation generation(ResultSet row) throws SQLException {
        return new Generation(name(row, 1), row.getLong(3), row.getInt(4));
    }

    static Object[] key(Generation generation) {
        return new Object[] {
            generation.table().schema(), generation.table().name(), generation.addedAt(), generation.number()
        };
    }

    private static TableId name(ResultSet row, int firstColumn) throws SQLException {
        return new TableId(row.getString(firstColumn), row.getString(firstColumn + 1));
    }

    static <T> T fromJson(String json, JsonCodec<T> codec) throws SQLException {
        try {
            return codec.fromJson(json);
        } catch (IOException e) {
            throw new SQLException("a record in " + SCHEMA + " is damaged", e);
        }
    }
}
