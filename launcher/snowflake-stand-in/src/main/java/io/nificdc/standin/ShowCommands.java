package io.nificdc.standin;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the statements that ask about the account and its objects. */
record ShowCommands(Database database, SqlTokens sql) {
    private static final Map<String, String> PARAMETER_DEFAULTS = Map.of(
            "EXTERNAL_VOLUME",
            "",
            "ICEBERG_VERSION_DEFAULT",
            "2",
            "STORAGE_SERIALIZATION_POLICY",
            "OPTIMIZED",
            "DEFAULT_DDL_COLLATION",
            "",
            "ICEBERG_DEFAULT_DDL_COLLATION",
            "",
            "DEFAULT_METADATA_WRITE_FORMAT",
            "SNOWFLAKE");

    /** Returns empty if the statement is of another kind. */
    Optional<StatementResult> answer(boolean hasWarehouse) throws SQLException {
        Optional<StatementResult> answer = Optional.ofNullable(describe(hasWarehouse));
        answer.ifPresent(unused -> sql.expectEnd());
        return answer;
    }

    private @Nullable StatementResult describe(boolean hasWarehouse) throws SQLException {
        Settings settings = database.settings;
        if (sql.accept("SELECT CURRENT_ROLE(), CURRENT_WAREHOUSE()")) {
            return StatementResult.texts(
                    StatementResult.SELECT,
                    List.of("CURRENT_ROLE()", "CURRENT_WAREHOUSE()"),
                    List.of(Arrays.asList(Settings.ROLE, hasWarehouse ? Settings.WAREHOUSE : null)));
        }
        if (sql.accept("SHOW WAREHOUSES LIKE")) {
            return like(
                    hasWarehouse,
                    List.of("name", "state", "auto_resume"),
                    List.of(Settings.WAREHOUSE, "SUSPENDED", Boolean.toString(settings.autoResume)));
        }
        if (sql.accept("SHOW DATABASES LIKE")) {
            return like(settings.has(Settings.Grant.USAGE_ON_DATABASE), List.of("name"), List.of(Settings.DATABASE));
        }
        if (sql.accept("SHOW PARAMETERS IN DATABASE")) {
            database.requireDatabase(sql.name());
            return shown(
                    List.of("key", "value", "default", "level"),
                    PARAMETER_DEFAULTS.entrySet().stream().map(parameter -> {
                        String set = settings.databaseParameters.get(parameter.getKey());
                        return List.of(
                                parameter.getKey(),
                                set == null ? parameter.getValue() : set,
                                parameter.getValue(),
                                set == null ? "" : "DATABASE");
                    }));
        }
        if (sql.accept("DESCRIBE EXTERNAL VOLUME")) {
            String volume = sql.name();
            if (!volume.equalsIgnoreCase(settings.parameter("EXTERNAL_VOLUME"))
                    || !settings.has(Settings.Grant.USAGE_ON_EXTERNAL_VOLUME)) {
                throw SnowflakeError.missing("External volume", volume);
            }
            return shown(List.of("property", "property_value"), Stream.of(List.of("ALLOW_WRITES", "true")));
        }
        String futurePrivilege = settings.futureGrantsAreOwnership ? "OWNERSHIP" : "USAGE";
        if (sql.accept("SHOW FUTURE GRANTS IN DATABASE")) {
            database.requireDatabase(sql.name());
            return shown(
                    List.of("privilege", "grant_on", "grant_to", "grantee_name"),
                    settings.rolesWithFutureGrants.stream()
                            .map(role -> List.of(futurePrivilege, "SCHEMA", "ROLE", role)));
        }
        if (sql.accept("SHOW GRANTS ON SCHEMA")) {
            return shown(
                    List.of("privilege", "granted_to", "grantee_name"),
                    Stream.concat(
                            Stream.of(List.of("OWNERSHIP", "ROLE", settings.owner)),
                            database.usersOf(sql.dottedName()).stream()
                                    .map(role -> List.of(futurePrivilege, "ROLE", role))));
        }
        if (sql.accept("DESCRIBE USER " + Settings.USER)) {
            return shown(List.of("property", "value"), Stream.of(List.of("DEFAULT_ROLE", settings.defaultRole)));
        }
        if (sql.accept("DESCRIBE PIPE")) {
            return shown(List.of("definition"), Stream.of(List.of(database.pipes.definition(sql.dottedName()))));
        }
        if (sql.accept("SHOW TABLES LIKE")) {
            return tablesLike(sql.take(SqlTokens.Kind.TEXT));
        }
        if (sql.accept("SHOW STAGES LIKE")) {
            return database.stages.show(sql);
        }
        if (sql.accept("LIST")) {
            return database.stages.list(sql);
        }
        if (sql.accept("DESCRIBE TABLE")) {
            return shown(
                    List.of("name", "type", "null?", "default", "source iceberg type", "policy name"),
                    database.table(sql.dottedName()).fields.stream()
                            .map(field -> Arrays.asList(
                                    field.name,
                                    field.type
                                            + (field.collation.isEmpty() ? "" : " COLLATE '" + field.collation + "'"),
                                    field.required ? "N" : "Y",
                                    null,
                                    field.type.iceberg(),
                                    field.policy)));
        }
        return sql.accept("SELECT COLUMN_NAME, TAG_DATABASE, TAG_SCHEMA, TAG_NAME, LEVEL FROM TABLE(") ? tags() : null;
    }

    private StatementResult tablesLike(String pattern) {
        Predicate<String> isWanted;
        if (sql.accept("IN DATABASE")) {
            database.requireDatabase(sql.name());
            isWanted = schema -> true;
        } else {
            sql.expect("IN SCHEMA");
            List<String> name = new ArrayList<>(sql.dottedName());
            name.add("");
            isWanted = database.resolve(name).schema()::equals;
        }
        String regex = "(?is)" + Pattern.quote(pattern).replace("%", "\\E.*\\Q").replace("_", "\\E.\\Q");
        return shown(
                List.of("name", "schema_name", "owner"),
                database.tables.values().stream()
                        .filter(table -> !table.isView()
                                && isWanted.test(table.id.schema())
                                && table.id.name().matches(regex))
                        .map(table -> List.of(table.id.name(), table.id.schema(), database.settings.owner)));
    }

    private StatementResult tags() throws SQLException {
        database.requireDatabase(sql.name());
        sql.expect(".\"INFORMATION_SCHEMA\".TAG_REFERENCES_ALL_COLUMNS(");
        Table table = database.table(new SqlTokens(sql.take(SqlTokens.Kind.TEXT), List.of()).dottedName());
        sql.expect(", 'table'))");
        return database.warehouse.run(() -> {
            database.settings.latency.await(Latency.Step.SELECT);
            return shown(
                    List.of("COLUMN_NAME", "TAG_DATABASE", "TAG_SCHEMA", "TAG_NAME", "LEVEL"),
                    table.fields.stream()
                            .flatMap(field -> field.tags.stream()
                                    .map(tag -> List.of(field.name, tag.get(0), tag.get(1), tag.get(2), "COLUMN"))));
        });
    }

    private StatementResult like(boolean visible, List<String> names, List<@Nullable String> row) {
        boolean matches = sql.take(SqlTokens.Kind.TEXT).equalsIgnoreCase(row.getFirst());
        return shown(names, visible && matches ? Stream.of(row) : Stream.empty());
    }

    private static StatementResult shown(List<String> names, Stream<List<@Nullable String>> rows) {
        return StatementResult.texts(StatementResult.SHOW, names, rows.toList());
    }
}
