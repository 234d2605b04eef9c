package io.nificdc.connectors.mysql.binlog;

import io.nificdc.api.model.Cascade;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.server.MySqlServer;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column on either side of a foreign key, with the facts that decide whether a destination can repeat InnoDB's
 * cascade.
 *
 * @param feedsOthers whether a generated column is computed from this one
 */
record ForeignKeyColumn(String name, String type, String fullType, String collation, boolean feedsOthers) {
    private static final String SIMPLE_CHARSET = "(utf8|utf8mb[34]|latin1|ascii)";

    /**
     * In these collations, two printable ASCII texts are equal only if they differ in nothing but letter case or
     * trailing spaces.
     */
    private static final Pattern IN_ANY_CASE = Pattern.compile("latin1_swedish(_nopad)?_ci|" + SIMPLE_CHARSET
            + "_(general|unicode|unicode_520|0900|uca1400)(_nopad)?(_a[is])?_ci");

    private static final Pattern IN_ONE_CASE =
            Pattern.compile(SIMPLE_CHARSET + "_(general|0900|uca1400)(_nopad)?(_a[is])?_cs");
    private static final Pattern BY_BYTES = Pattern.compile(SIMPLE_CHARSET + "(_0900|_nopad)?_bin");

    /** Returns a table's columns, or none if the login may not see the table. */
    static List<ForeignKeyColumn> of(Session session, TableId table) throws SQLException {
        String ofTable = " FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?";
        String expressions = String.join(
                        " ",
                        session.query(
                                "SELECT GENERATION_EXPRESSION" + ofTable + " AND GENERATION_EXPRESSION <> ''",
                                row -> row.getString(1),
                                table.schema(),
                                table.name()))
                .toLowerCase(Locale.ROOT);
        return session.query(
                "SELECT COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, IFNULL(COLLATION_NAME, '')" + ofTable,
                row -> {
                    String name = row.getString(1);
                    boolean feedsOthers = name.matches("\\w+")
                            ? expressions.contains(MySqlServer.quote(name.toLowerCase(Locale.ROOT)))
                            : !expressions.isEmpty();
                    return new ForeignKeyColumn(
                            name, row.getString(2), row.getString(3), row.getString(4), feedsOthers);
                },
                table.schema(),
                table.name());
    }

    /**
     * Returns which values a destination can match as InnoDB does. InnoDB compares and copies the stored bytes, which
     * mean the same only in columns of one type.
     */
    Cascade.Match match(@Nullable ForeignKeyColumn parent, Cascade.Effect effect) {
        if (feedsOthers && effect != Cascade.Effect.DELETE) {
            return Cascade.Match.NONE;
        }
        boolean sameKind = parent != null && type.equals(parent.type);
        return switch (type) {
            case "tinyint", "smallint", "mediumint", "int", "bigint" ->
                parent == null || sameKind ? Cascade.Match.ALL : Cascade.Match.NONE;
            case "varbinary" -> sameKind ? Cascade.Match.ALL : Cascade.Match.NONE;
            // An update cascades the padding of a CHAR into a VARCHAR, so it needs the same type on both sides.
            case "char", "varchar" ->
                (parent == null || collation.equals(parent.collation)) && (sameKind || effect != Cascade.Effect.UPDATE)
                        ? textMatch()
                        : Cascade.Match.NONE;
            case "decimal",
                    "binary",
                    "year",
                    "date",
                    "datetime",
                    "timestamp",
                    "time",
                    "enum",
                    "set",
                    "bit",
                    "uuid",
                    "inet4",
                    "inet6" ->
                parent != null && fullType.equals(parent.fullType) ? Cascade.Match.ALL : Cascade.Match.NONE;
            default -> Cascade.Match.NONE;
        };
    }

    private Cascade.Match textMatch() {
        if (BY_BYTES.matcher(collation).matches()) {
            return Cascade.Match.UNPADDED;
        }
        if (IN_ANY_CASE.matcher(collation).matches()) {
            return Cascade.Match.ASCII_IN_ANY_CASE;
        }
        return IN_ONE_CASE.matcher(collation).matches() ? Cascade.Match.ASCII : Cascade.Match.NONE;
    }
}
