package io.nificdc.connectors.snowflake;

import io.nificdc.api.health.CheckResult;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.snowflake.load.Literals;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rights and settings that the login lacks, and names the statement that fixes each. No check creates anything or resumes the
 * virtual warehouse.
 */
final class AccountChecks {
    private final Session session;
    private final SnowflakeLogin login;
    private final String role;
    private final @Nullable String warehouse;

    private AccountChecks(Session session, SnowflakeLogin login) throws SQLException {
        this.session = session;
        this.login = login;
        String[] current = session.query("SELECT CURRENT_ROLE(), CURRENT_WAREHOUSE()", row ->
                        new String[] {row.getString(1), row.getString(2)})
                .getFirst();
        this.role = Quotes.name(String.valueOf(current[0]));
        this.warehouse = current[1];
    }

    static List<CheckResult> run(SnowflakeLogin login, StorageFormat format) {
        try (Session session = login.connect()) {
            return new AccountChecks(session, login).run(format);
        } catch (SQLException e) {
            return List.of(CheckResult.failed("Snowflake login", SnowflakeErrors.explain(e, login)));
        }
    }

    private List<CheckResult> run(StorageFormat format) throws SQLException {
        List<CheckResult> checks = new ArrayList<>(List.of(
                CheckResult.passed("Snowflake login", "Logged in with the role " + role + "."),
                warehouse(),
                database()));
        if (!checks.getLast().passed()) {
            return checks;
        }
        DatabaseDefaults defaults = DatabaseDefaults.read(session, login.database());
        checks.add(defaults.checkPlain());
        if (format == StorageFormat.ICEBERG) {
            checks.add(defaults.checkIceberg());
            String volume = defaults.externalVolume().map(ObjectNames::asSql).orElse(null);
            if (volume != null) {
                checks.add(tried(
                        "External volume", "DESCRIBE EXTERNAL VOLUME " + volume, "USAGE ON EXTERNAL VOLUME " + volume));
            }
        }
        return checks;
    }

    private CheckResult warehouse() throws SQLException {
        if (warehouse == null) {
            return CheckResult.failed(
                    "Warehouse",
                    login.warehouse().isEmpty()
                            ? "The user has no default warehouse. Set Snowflake Warehouse."
                            : "It does not exist, or the role may not use it. "
                                    + grant("USAGE ON WAREHOUSE " + login.warehouse()));
        }
        boolean staysAsleep = session.query(
                        "SHOW WAREHOUSES LIKE " + Literals.text(warehouse),
                        row -> row.getString("name").equals(warehouse)
                                && row.getString("state").equals("SUSPENDED")
                                && row.getString("auto_resume").equals("false"))
                .contains(true);
        return staysAsleep
                ? CheckResult.failed(
                        "Warehouse",
                        "It is suspended and does not resume by itself. Run: ALTER WAREHOUSE " + Quotes.name(warehouse)
                                + " SET AUTO_RESUME = TRUE")
                : CheckResult.passed("Warehouse", warehouse + " can be used.");
    }

    private CheckResult database() throws SQLException {
        List<String> alike =
                session.query("SHOW DATABASES LIKE " + Literals.text(login.database()), row -> row.getString("name"));
        if (alike.contains(login.database())) {
            return CheckResult.passed("Database", login.database() + " can be used.");
        }
        return CheckResult.failed(
                "Database",
                alike.stream()
                        .filter(login.database()::equalsIgnoreCase)
                        .map(name -> "Letter case counts: set Destination Database to " + name)
                        .findAny()
                        .orElse("It does not exist, or the role may not see it. "
                                + grant("USAGE, CREATE SCHEMA ON DATABASE " + Quotes.name(login.database()))));
    }

    private CheckResult tried(String step, String statement, String privilege) throws SQLException {
        try {
            session.execute(statement);
            return CheckResult.passed(step, "The role has the right.");
        } catch (SQLException e) {
            if (SnowflakeErrors.classify(e) == Warehouse.Fault.TRANSIENT) {
                throw e;
            }
            return CheckResult.failed(step, "The role lacks the right. " + grant(privilege));
        }
    }

    private String grant(String privilege) {
        return "Run: GRANT " + privilege + " TO ROLE " + role;
    }
}
