package io.nificdc.connectors.mysql.server;

import io.nificdc.api.model.Cascade;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A foreign key by which the server changes a child table's rows when those of its parent change. An action that only
 * restricts is null.
 */
public record ForeignKey(
        TableId child,
        List<String> columns,
        TableId parent,
        List<String> parentColumns,
        Cascade.@Nullable Effect onDelete,
        Cascade.@Nullable Effect onUpdate) {
    private static final String NAME = "`(?:[^`]|``)++`";
    private static final String NAMES = "\\(((?:" + NAME + "(?:, ?)?)++)\\)";

    /**
     * Keys are parsed from SHOW CREATE TABLE, because MariaDB's information_schema shows none to a login that may only
     * read.
     */
    private static final Pattern CONSTRAINT = Pattern.compile("(?m)^  CONSTRAINT " + NAME + " FOREIGN KEY " + NAMES
            + " REFERENCES (?:(" + NAME + ")\\.)?(" + NAME + ") " + NAMES + "(.*)$");

    /** Returns the foreign keys of a table that change its rows. */
    public static List<ForeignKey> of(Session session, TableId table) throws SQLException {
        return CONSTRAINT
                .matcher(session.query("SHOW CREATE TABLE " + MySqlServer.quote(table), row -> row.getString(2))
                        .getFirst())
                .results()
                .map(found -> new ForeignKey(
                        table,
                        columns(found.group(1)),
                        new TableId(
                                found.group(2) == null ? table.schema() : unquoted(found.group(2)),
                                unquoted(found.group(3))),
                        columns(found.group(4)),
                        action(found.group(5), "ON DELETE", Cascade.Effect.DELETE),
                        action(found.group(5), "ON UPDATE", Cascade.Effect.UPDATE)))
                .filter(key -> key.onDelete != null || key.onUpdate != null)
                .toList();
    }

    /** Returns the same as {@link #of}, or empty for a table that has been dropped or that the login may not see. */
    public static Optional<List<ForeignKey>> ifVisible(Session session, TableId table) throws SQLException {
        try {
            return Optional.of(of(session, table));
        } catch (SQLException e) {
            MySqlServer.rethrowIfTransient(e);
            return Optional.empty();
        }
    }

    private static Cascade.@Nullable Effect action(String actions, String trigger, Cascade.Effect cascade) {
        if (actions.contains(trigger + " CASCADE")) {
            return cascade;
        }
        return actions.contains(trigger + " SET NULL") ? Cascade.Effect.SET_NULL : null;
    }

    private static List<String> columns(String list) {
        return Pattern.compile(NAME)
                .matcher(list)
                .results()
                .map(name -> unquoted(name.group()))
                .toList();
    }

    private static String unquoted(String name) {
        return StringUtils.unwrap(name, '`').replace("``", "`");
    }

    /**
     * Returns whether the server logs cascaded changes, as MySQL does from 9.6 on unless it is told to leave foreign
     * keys to InnoDB.
     */
    public static boolean areLogged(Session session) throws SQLException {
        return session.query("SHOW GLOBAL VARIABLES LIKE 'innodb_native_foreign_keys'", row -> row.getString(2))
                .contains("OFF");
    }
}
