package io.nificdc.connectors.mysql.binlog;

import io.nificdc.connectors.mysql.value.ByteCursor;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A statement that controls an XA transaction. The {@code xid} is spelt as the server logs it. */
record XaStatement(Verb verb, String xid) {
    enum Verb {
        START,
        END,
        COMMIT,
        ROLLBACK
    }

    private static final Pattern SQL = Pattern.compile("XA (START|END|COMMIT|ROLLBACK) (X'\\w*',X'\\w*',\\d+).*");

    static Optional<XaStatement> parse(String sql) {
        Matcher parts = SQL.matcher(sql);
        return parts.matches()
                ? Optional.of(new XaStatement(Verb.valueOf(parts.group(1)), parts.group(2)))
                : Optional.empty();
    }

    /** Reads the xid in MariaDB's GTID event, which stands for XA START. */
    static XaStatement startInMariaDb(ByteCursor xid) {
        long format = xid.unsigned(4);
        int globalBytes = xid.unsignedByte();
        int branchBytes = xid.unsignedByte();
        HexFormat hex = HexFormat.of();
        return new XaStatement(
                Verb.START,
                "X'" + hex.formatHex(xid.copy(globalBytes)) + "',X'" + hex.formatHex(xid.copy(branchBytes)) + "',"
                        + format);
    }
}
