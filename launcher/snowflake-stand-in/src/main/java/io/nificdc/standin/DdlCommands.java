package io.nificdc.standin;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;

/** Runs CREATE, ALTER and DROP under Snowflake's rules. */
record DdlCommands(Database database, Session engine, SqlTokens sql) {
    private static final Set<String> RESERVED_COLUMNS =
            Set.of("CURRENT_DATE", "CURRENT_ROLE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "CURRENT_USER");

    void run() throws SQLException {
        if (sql.accept("CREATE SCHEMA IF NOT EXISTS")) {
            String schema = schemaName();
            if (!database.settings.has(Settings.Grant.CREATE_SCHEMA)) {
                throw SnowflakeError.denied("database '" + Settings.DATABASE + "'");
            }
            database.schemaUsers.putIfAbsent(
                    schema, new CopyOnWriteArraySet<>(database.settings.rolesWithFutureGrants));
            database.schemas.add(schema);
        } else if (sql.accept("DROP SCHEMA IF EXISTS")) {
            String schema = schemaName();
            for (Table table : database.tables.values()) {
                if (table.id.schema().equals(schema)) {
                    database.drop(engine, table);
                }
            }
            database.schemas.remove(schema);
            database.batchStages.remove(schema);
            database.schemaUsers.remove(schema);
        } else if (sql.accept("GRANT OWNERSHIP ON SCHEMA")) {
            Set<String> users = database.usersOf(sql.dottedName());
            sql.expect("TO ROLE " + Quotes.name(Settings.ROLE) + " REVOKE CURRENT GRANTS");
            sql.expectEnd();
            users.clear();
        } else if (sql.accept("REVOKE ALL PRIVILEGES ON SCHEMA")) {
            Set<String> users = database.usersOf(sql.dottedName());
            sql.expect("FROM ROLE");
            users.remove(sql.name());
            sql.expectEnd();
        } else if (sql.accept("CREATE STAGE IF NOT EXISTS")) {
            createStage();
        } else if (sql.accept("DROP STAGE IF EXISTS")) {
            database.stages.drop(sql);
        } else if (sql.accept("CREATE PIPE IF NOT EXISTS")) {
            database.pipes.create(sql, false);
        } else if (sql.accept("CREATE OR REPLACE PIPE")) {
            database.pipes.create(sql, true);
        } else if (sql.accept("CREATE VIEW IF NOT EXISTS")) {
            createView(false);
        } else if (sql.accept("CREATE OR REPLACE VIEW")) {
            createView(true);
        } else if (sql.accept("DROP TABLE IF EXISTS")) {
            dropIfExists(sql.dottedName());
        } else {
            boolean create = sql.accept("CREATE");
            if (!create) {
                sql.expect("ALTER");
            }
            boolean iceberg = sql.accept("ICEBERG");
            sql.expect("TABLE");
            if (create) {
                create(iceberg);
            } else {
                alter(iceberg);
            }
        }
    }

    private void createStage() {
        if (!sql.peek(2).is("BATCHES")) {
            database.stages.create(sql);
            return;
        }
        String schema = sql.name();
        sql.expect(".BATCHES");
        sql.expectEnd();
        database.batchStages.add(
                database.resolve(List.of(Settings.DATABASE, schema, "BATCHES")).schema());
    }

    private String schemaName() {
        database.requireDatabase(sql.name());
        sql.expect(".");
        String schema = sql.name();
        sql.expectEnd();
        return schema;
    }

    /** Even with IF EXISTS, a missing schema is an error. */
    private void dropIfExists(List<String> name) throws SQLException {
        sql.expectEnd();
        Table table = database.tables.get(database.resolve(name));
        if (table != null) {
            database.drop(engine, table);
        }
    }

    /** The session drops the table when it ends. Unlike in Snowflake, other sessions can see it until then. */
    Table createTemporary() throws SQLException {
        return requireNonNull(database.tables.get(create(false)));
    }

    private TableId create(boolean iceberg) throws SQLException {
        sql.expect("IF NOT EXISTS");
        TableId name = database.resolve(sql.dottedName());
        if (sql.accept("CLONE")) {
            createClone(name, table(iceberg));
            return name;
        }
        Table table = new Table(name, iceberg ? statedIcebergVersion() : 0);
        sql.expect("(");
        sql.separated(",", () -> table.fields.add(newField(table)));
        sql.expect(iceberg ? ") CATALOG = 'SNOWFLAKE' ICEBERG_VERSION = " + table.icebergVersion : ")");
        sql.expectEnd();
        String volume = database.settings.parameter("EXTERNAL_VOLUME");
        if (iceberg
                && !volume.equals("SNOWFLAKE_MANAGED")
                && !database.settings.has(Settings.Grant.USAGE_ON_EXTERNAL_VOLUME)) {
            throw SnowflakeError.denied("external volume '" + volume + "'");
        }
        if (!database.tables.containsKey(table.id)) {
            engine.execute(table.fields.stream()
                    .map(Table.Field::definition)
                    .collect(joining(", ", "CREATE TABLE " + table.inDuckDb + " (", ")")));
            database.tables.put(table.id, table);
        }
        return name;
    }

    private void createView(boolean replaces) throws SQLException {
        Table view = new Table(database.resolve(sql.dottedName()), 0);
        sql.expect(replaces ? "COPY GRANTS AS" : "AS");
        String query = new DuckDbTranslation(sql, database).text();
        if (replaces || !database.tables.containsKey(view.id)) {
            engine.execute("CREATE OR REPLACE VIEW " + view.inDuckDb + " AS " + query);
            database.tables.put(view.id, view);
        }
    }

    private void createClone(TableId name, Table original) throws SQLException {
        sql.expectEnd();
        if (!database.tables.containsKey(name)) {
            Table clone = new Table(name, original.icebergVersion);
            original.fields.forEach(field -> clone.fields.add(field.copy()));
            engine.execute("CREATE TABLE " + clone.inDuckDb + " AS SELECT * FROM " + original.inDuckDb);
            database.tables.put(name, clone);
        }
    }

    /** Peeks ahead for ICEBERG_VERSION, which follows the columns although their types depend on it. */
    private int statedIcebergVersion() {
        for (int ahead = 0; !sql.peek(ahead).is("<end>"); ahead++) {
            if (sql.peek(ahead).is("ICEBERG_VERSION")
                    && Set.of("2", "3").contains(sql.peek(ahead + 2).text())) {
                return Integer.parseInt(sql.peek(ahead + 2).text());
            }
        }
        throw SnowflakeError.invalid("ICEBERG_VERSION must be 2 or 3");
    }

    private Table.Field newField(Table table) {
        return new Table.Field(
                freeName(table),
                DataType.parse(sql, table.icebergVersion),
                sql.accept("NOT NULL"),
                database.settings.parameter("DEFAULT_DDL_COLLATION"));
    }

    private String freeName(Table table) {
        String name = sql.name();
        if (table.find(name).isPresent() || RESERVED_COLUMNS.contains(name)) {
            throw SnowflakeError.invalid("column '" + name + "' already exists, or is reserved");
        }
        return name;
    }

    private Table table(boolean iceberg) {
        Table table = database.table(sql.dottedName());
        if (iceberg != (table.icebergVersion > 0)) {
            throw SnowflakeError.invalid("Iceberg tables, and only they, should use ALTER ICEBERG TABLE commands.");
        }
        return table;
    }

    private void alter(boolean iceberg) throws SQLException {
        Table table = table(iceberg);
        if (sql.accept("ADD COLUMN")) {
            Table.Field field = newField(table);
            change(table, "ADD COLUMN " + field.definition());
            table.fields.add(field);
        } else if (sql.accept("DROP COLUMN")) {
            Table.Field field = table.field(sql.name());
            change(table, "DROP COLUMN " + field.inDuckDb());
            table.fields.remove(field);
        } else if (sql.accept("RENAME TO")) {
            Table moved = new Table(database.resolve(sql.dottedName()), table.icebergVersion);
            moved.fields.addAll(table.fields);
            change(table, "RENAME TO " + moved.inDuckDb);
            database.tables.remove(table.id);
            database.tables.put(moved.id, moved);
        } else if (sql.accept("RENAME COLUMN")) {
            Table.Field field = table.field(sql.name());
            sql.expect("TO");
            String name = freeName(table);
            change(table, "RENAME COLUMN " + field.inDuckDb() + " TO " + Table.inDuckDb(name));
            field.name = name;
        } else {
            sql.expect("ALTER COLUMN");
            alterColumn(table, table.field(sql.name()));
        }
    }

    private void alterColumn(Table table, Table.Field field) throws SQLException {
        if (sql.accept("SET DATA TYPE")) {
            DataType type = DataType.parse(sql, table.icebergVersion);
            if (!field.type.canBecome(type)) {
                throw new SnowflakeError(
                        2108,
                        "22000",
                        "SQL compilation error: cannot change column " + field.name + " from type " + field.type
                                + " to " + type);
            }
            change(table, "ALTER COLUMN " + field.inDuckDb() + " TYPE " + type.inDuckDb());
            field.type = type;
        } else if (sql.accept("SET TAG")) {
            List<String> tag = sql.dottedName();
            sql.expect("=");
            sql.take(SqlTokens.Kind.TEXT);
            sql.expectEnd();
            field.tags.add(tag);
        } else {
            sql.expect("SET MASKING POLICY");
            mask(field, String.join(".", sql.dottedName()));
        }
    }

    private void mask(Table.Field field, String name) {
        sql.expectEnd();
        Settings.MaskingPolicy policy = database.settings.maskingPolicies.get(name);
        if (policy == null || !database.settings.has(Settings.Grant.APPLY_MASKING_POLICY)) {
            throw SnowflakeError.missing("Masking policy", name);
        }
        if (field.policy != null || !policy.type().equals(field.type.family().name())) {
            throw new SnowflakeError(
                    3530,
                    "42601",
                    "The column has a masking policy, or its data type does not match with masking policy data type.");
        }
        field.policy = name;
    }

    private void change(Table table, String change) throws SQLException {
        sql.expectEnd();
        engine.execute("ALTER TABLE " + table.inDuckDb + " " + change);
    }
}
