package io.nificdc.connectors.snowflake;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * Takes back what a database's future grants give others on the staging schema. Its tables hold values without their
 * masks, and nobody can read a table without a right on its schema.
 */
record FutureGrants(Session session, String database) {
    /** A role, or a role of this database. Snowflake may show the latter with the database's name before it. */
    private record Grantee(boolean isDatabaseRole, String name) {}

    /** Throws a transient error with the remedy if a grant stays, so that no table starts and health shows why. */
    void revokeFrom(String schemaInSql) throws SQLException {
        List<String> needed = revocations(schemaInSql);
        for (String statement : needed) {
            try {
                session.execute(statement);
            } catch (SQLException e) {
                ErrorLog.log(FutureGrants.class, "A grant cannot be revoked", e);
            }
        }
        // A REVOKE by a role that did not make the grant can succeed without any effect.
        List<String> left = needed.isEmpty() ? needed : revocations(schemaInSql);
        if (!left.isEmpty()) {
            throw new SQLTransientException("a future grant on the database lets others read " + schemaInSql
                    + ", whose tables hold values without their masks. As the schema's owner or SECURITYADMIN, run: "
                    + String.join("; ", left));
        }
    }

    /** A grant to a role without future grants was made for this schema on purpose, and stays. */
    private List<String> revocations(String schemaInSql) throws SQLException {
        Set<Grantee> reached = new LinkedHashSet<>(session.query(
                "SHOW FUTURE GRANTS IN DATABASE " + Quotes.name(database), row -> grantee(row, "grant_to")));
        if (reached.isEmpty()) {
            return List.of();
        }
        String role = session.queryText("SELECT CURRENT_ROLE(), CURRENT_WAREHOUSE()");
        reached.remove(new Grantee(false, role));
        Set<Grantee> owners = new HashSet<>();
        Set<Grantee> users = new HashSet<>();
        session.query(
                "SHOW GRANTS ON SCHEMA " + schemaInSql,
                row -> (row.getString("privilege").equals("OWNERSHIP") ? owners : users)
                        .add(grantee(row, "granted_to")));
        if (owners.stream().anyMatch(reached::contains)) {
            return List.of("GRANT OWNERSHIP ON SCHEMA " + schemaInSql + " TO ROLE " + Quotes.name(role)
                    + " REVOKE CURRENT GRANTS");
        }
        return reached.stream()
                .filter(users::contains)
                .map(grantee -> "REVOKE ALL PRIVILEGES ON SCHEMA " + schemaInSql + " FROM "
                        + (grantee.isDatabaseRole ? "DATABASE ROLE " + Quotes.name(database) + "." : "ROLE ")
                        + Quotes.name(grantee.name))
                .toList();
    }

    private Grantee grantee(ResultSet row, String kindColumn) throws SQLException {
        String name = row.getString("grantee_name").replaceFirst("^" + Pattern.quote(database + "."), "");
        return new Grantee(row.getString(kindColumn).equals("DATABASE_ROLE"), StringUtils.unwrap(name, '"'));
    }
}
