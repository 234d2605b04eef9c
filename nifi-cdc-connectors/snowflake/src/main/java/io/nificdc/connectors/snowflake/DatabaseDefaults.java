package io.nificdc.connectors.snowflake;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.health.CheckResult;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** The parameters that new tables take from the destination database, or from the account above it. */
record DatabaseDefaults(String database, Map<String, String> values) {
    private static final String VOLUME = "EXTERNAL_VOLUME";
    private static final String VERSION = "ICEBERG_VERSION_DEFAULT";
    private static final String MANAGED_VOLUME = "SNOWFLAKE_MANAGED";

    /** The parameters that Iceberg tables need, each with a value to suggest. */
    private static final SortedMap<String, String> FOR_ICEBERG = new TreeMap<>(
            Map.of(VOLUME, "'" + MANAGED_VOLUME + "'", VERSION, "3", "STORAGE_SERIALIZATION_POLICY", "COMPATIBLE"));

    /**
     * These values are required, because a collation would merge distinct keys and journals must be standard tables.
     */
    private static final SortedMap<String, String> MUST_BE = new TreeMap<>(Map.of(
            "DEFAULT_DDL_COLLATION",
            "",
            "ICEBERG_DEFAULT_DDL_COLLATION",
            "",
            "DEFAULT_METADATA_WRITE_FORMAT",
            "SNOWFLAKE"));

    /** Reads the parameters that somebody has set. Snowflake's own defaults are recognised by their empty level. */
    static DatabaseDefaults read(Session session, String database) throws SQLException {
        Map<String, String> values = new HashMap<>();
        session.query("SHOW PARAMETERS IN DATABASE " + Quotes.name(database), row -> {
            String value = Objects.toString(row.getString("value"), "");
            return !Objects.toString(row.getString("level"), "").isEmpty()
                    && !value.isEmpty()
                    && values.put(row.getString("key"), value) == null;
        });
        return new DatabaseDefaults(database, values);
    }

    CheckResult checkPlain() {
        String needed = MUST_BE.entrySet().stream()
                .filter(must ->
                        !values.getOrDefault(must.getKey(), must.getValue()).equalsIgnoreCase(must.getValue()))
                .map(must -> must.getKey() + " = '" + must.getValue() + "'")
                .collect(joining(" "));
        return needed.isEmpty()
                ? CheckResult.passed("Database defaults", "New tables compare keys exactly.")
                : CheckResult.failed(
                        "Database defaults", "They would change what the connector's tables mean. " + run(needed));
    }

    CheckResult checkIceberg() {
        String needed = FOR_ICEBERG.entrySet().stream()
                .filter(needs -> !values.containsKey(needs.getKey())
                        || (needs.getKey().equals(VERSION) && !Set.of("2", "3").contains(values.get(VERSION))))
                .map(needs -> needs.getKey() + " = " + needs.getValue())
                .collect(joining(" "));
        return needed.isEmpty()
                ? CheckResult.passed("Iceberg", "Version " + values.get(VERSION) + " on " + values.get(VOLUME) + ".")
                : CheckResult.failed(
                        "Iceberg", "The database lacks a default that Iceberg tables need. " + run(needed));
    }

    IcebergFormat iceberg() {
        CheckResult.requireAll(List.of(checkIceberg()));
        return new IcebergFormat(Integer.parseInt(values.get(VERSION)));
    }

    /** Returns nothing if Snowflake stores the files itself. */
    Optional<String> externalVolume() {
        return Optional.ofNullable(values.get(VOLUME)).filter(volume -> !volume.equalsIgnoreCase(MANAGED_VOLUME));
    }

    private String run(String settings) {
        return "Run: ALTER DATABASE " + Quotes.name(database) + " SET " + settings;
    }
}
