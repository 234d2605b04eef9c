package io.nificdc.connectors.postgresql.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.nificdc.api.health.CheckResult;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import java.io.ByteArrayOutputStream;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Converts a database's text to UTF-8. Most other encodings have characters that Unicode lacks, and if the server did
 * the conversion, the first such character would end the stream of all tables. So the log is read in the stored
 * encoding, and the server is asked once to convert each character.
 */
public final class ServerEncoding {
    private static final String UNICODE = "UTF8";
    private static final String NONE = "SQL_ASCII";

    /** The SQLSTATEs for a character without an equivalent, and for bytes that are not a character. */
    private static final Set<String> UNCONVERTIBLE = Set.of("22P05", "22021");

    private final PostgresServer server;
    private final String name;
    /** The UTF-8 of each character seen so far. The key is the stored bytes, each taken as one char. */
    private final Map<String, Optional<byte[]>> characters = new HashMap<>();

    private ServerEncoding(PostgresServer server, String name) {
        this.server = server;
        this.name = name;
    }

    public static Optional<CheckResult> refusal(Session session) throws SQLException {
        return !name(session).equals(NONE)
                ? Optional.empty()
                : Optional.of(
                        CheckResult.failed(
                                "Encoding",
                                "The database's encoding is SQL_ASCII, so nothing tells what its bytes mean, and the server ends the log of all tables at the first value that is not UTF-8."
                                        + " Move the data to a database that is created with ENCODING 'UTF8', with pg_dump --encoding set to what the bytes really are."));
    }

    /**
     * Makes a replication session send text in the stored encoding. The driver can then write only ASCII to the
     * session, so this is not done for a publication whose name is not ASCII.
     */
    public static ServerEncoding adopt(PostgresServer server, Session session, String publication) throws SQLException {
        String name = name(session);
        if (name.equals(UNICODE) || name.equals(NONE) || !StringUtils.isAsciiPrintable(publication)) {
            return new ServerEncoding(server, UNICODE);
        }
        session.execute("SET client_encoding = " + Quotes.text(name));
        return new ServerEncoding(server, name);
    }

    private static String name(Session session) throws SQLException {
        return requireNonNull(PostgresServer.driver(session).getParameterStatus("server_encoding"));
    }

    public boolean isUtf8() {
        return name.equals(UNICODE);
    }

    /** Returns the text in UTF-8, or null if one of its characters has no equivalent. */
    public byte @Nullable [] toUtf8(byte[] text, int from, int size) {
        if (isUtf8()) {
            return Arrays.copyOfRange(text, from, from + size);
        }
        ByteArrayOutputStream converted = new ByteArrayOutputStream(size);
        for (int at = from; at < from + size; ) {
            if (text[at] >= 0) {
                converted.write(text[at++]);
                continue;
            }
            int end = Math.min(at + width(text[at]), from + size);
            Optional<byte[]> character =
                    characters.computeIfAbsent(new String(text, at, end - at, ISO_8859_1), this::convertOnServer);
            if (character.isEmpty()) {
                return null;
            }
            converted.writeBytes(character.get());
            at = end;
        }
        return converted.toByteArray();
    }

    /**
     * Returns the byte length of a character outside ASCII. Apart from UTF-8, only the EUC encodings have multi-byte
     * characters.
     */
    private int width(byte first) {
        if (!name.startsWith("EUC_")) {
            return 1;
        }
        return first == (byte) 0x8F ? 3 : first == (byte) 0x8E && name.equals("EUC_TW") ? 4 : 2;
    }

    private Optional<byte[]> convertOnServer(String character) {
        return server.call(session -> {
            try {
                return session.queryFirst(
                        "SELECT convert(?, ?, 'UTF8')", row -> row.getBytes(1), character.getBytes(ISO_8859_1), name);
            } catch (SQLException e) {
                if (UNCONVERTIBLE.contains(e.getSQLState())) {
                    return Optional.empty();
                }
                throw e;
            }
        });
    }
}
