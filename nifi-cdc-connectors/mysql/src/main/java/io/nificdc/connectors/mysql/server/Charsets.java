package io.nificdc.connectors.mysql.server;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.value.TextDecoder;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Provides decoders for the server's character sets. The conversion tables are read from the server itself, so that
 * text converts exactly as it does there.
 */
public final class Charsets {
    public static final int BINARY_COLLATION = 63;

    private static final Map<String, TextDecoder> UNICODE = Map.of(
            "binary", new TextDecoder.Unchanged(),
            "utf8", new TextDecoder.Unchanged(),
            "utf8mb3", new TextDecoder.Unchanged(),
            "utf8mb4", new TextDecoder.Unchanged(),
            "ucs2", new TextDecoder.Standard(StandardCharsets.UTF_16BE),
            "utf16", new TextDecoder.Standard(StandardCharsets.UTF_16BE),
            "utf16le", new TextDecoder.Standard(StandardCharsets.UTF_16LE),
            "utf32", new TextDecoder.Utf32(),
            "gb18030", new TextDecoder.Gb18030());

    /**
     * Selects every character of one or two bytes, and those of three bytes that the Japanese sets begin with 0x8F.
     * The shorter form CHAR(n USING set) is avoided, because it loses its set when MySQL pushes the condition into the
     * union.
     */
    private static final String CHARACTERS = """
            WITH RECURSIVE byte (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM byte WHERE n < 255),
            pair (n) AS (SELECT a.n * 256 + b.n FROM byte a, byte b WHERE a.n > 127),
            code (n, size) AS (SELECT n, 1 FROM byte UNION ALL SELECT n, 2 FROM pair UNION ALL SELECT 9371648 + n, 3 FROM pair)
            SELECT n, CAST(CONVERT(CONVERT(CHAR(n) USING <set>) USING utf8mb4) AS BINARY) FROM code
            WHERE LENGTH(CONVERT(CHAR(n) USING <set>)) = size AND CHAR_LENGTH(CONVERT(CHAR(n) USING <set>)) = 1
            """;

    private final MySqlServer server;
    private final Map<Long, String> byCollation = new ConcurrentHashMap<>();
    private final Map<String, TextDecoder> decoders = new ConcurrentHashMap<>(UNICODE);

    public Charsets(MySqlServer server) {
        this.server = server;
    }

    public TextDecoder forCollation(long id) {
        return forName(byCollation.computeIfAbsent(
                id,
                unused -> server.call(session -> session.queryFirst(
                                "SELECT CHARACTER_SET_NAME FROM information_schema." + collations(session)
                                        + " WHERE ID = ?",
                                row -> row.getString(1),
                                id)
                        .orElseThrow(() -> new IllegalArgumentException("the server knows no collation " + id)))));
    }

    /** From 10.10 on, MariaDB has collations that serve several character sets, with a number for each. */
    private static String collations(Session session) throws SQLException {
        return MySqlServer.isMariaDb(session) && MySqlServer.version(session) >= 10_10_00
                ? "COLLATION_CHARACTER_SET_APPLICABILITY"
                : "COLLATIONS";
    }

    public TextDecoder forName(String name) {
        return decoders.computeIfAbsent(name, unused -> server.call(session -> askServer(session, name)));
    }

    private static TextDecoder askServer(Session session, String name) throws SQLException {
        byte[][] singleByte = new byte[256][];
        Map<Integer, byte[]> multiByte = new HashMap<>();
        for (Map.Entry<Integer, byte[]> character : session.query(
                CHARACTERS.replace("<set>", MySqlServer.quote(name)),
                row -> Map.entry(row.getInt(1), row.getBytes(2)))) {
            if (character.getKey() < singleByte.length) {
                singleByte[character.getKey()] = character.getValue();
            } else {
                multiByte.put(character.getKey(), character.getValue());
            }
        }
        // Some sets also accept the first byte of a longer character as a whole character.
        multiByte.keySet().forEach(code -> singleByte[code >> (code > 0xFFFF ? 16 : 8)] = null);
        return new TextDecoder.ServerTables(singleByte, multiByte);
    }
}
