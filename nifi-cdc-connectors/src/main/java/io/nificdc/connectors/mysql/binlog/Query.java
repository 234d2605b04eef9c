package io.nificdc.connectors.mysql.binlog;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import io.nificdc.connectors.mysql.server.Charsets;
import io.nificdc.connectors.mysql.value.Bytes;
import io.nificdc.connectors.mysql.value.TextDecoder;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A statement in the log.
 *
 * @param database the session's default
 * @param written the databases that the server says the statement wrote to, or null if there were too many to list
 */
record Query(String sql, String database, @Nullable Set<String> written) {
    private static final int LOAD_HEADER_BYTES = 13;
    private static final int TOO_MANY_DATABASES = 254;
    private static final byte[] BEGIN = "BEGIN".getBytes(US_ASCII);

    /** The usual case, told without parsing. */
    static boolean isBegin(Event event) {
        Bytes header = event.body().ahead(8);
        int databaseBytes = header.unsignedByte();
        header.skip(2);
        header.skip(header.unsigned(2) + databaseBytes + 1);
        return header.hasSameRest(BEGIN);
    }

    static Query parse(Event event, Charsets charsets) {
        Bytes body = event.body().ahead(8);
        int databaseBytes = body.unsignedByte();
        body.skip(2);
        long statusBytes = body.unsigned(2);
        body.skip(event.type() == Event.EXECUTE_LOAD_QUERY ? LOAD_HEADER_BYTES : 0);
        Bytes status = body.take(statusBytes);
        String database = body.utf8(databaseBytes);
        body.skip(1);

        TextDecoder text = new TextDecoder.Unchanged();
        Set<String> written = Set.of();
        // Status variables have no lengths, so the first unknown one ends the list. Those needed come before it.
        while (status.remaining() > 0) {
            switch (status.unsignedByte()) {
                case 7, 8 -> status.skip(2);
                case 0, 3, 10 -> status.skip(4);
                case 1, 9 -> status.skip(8);
                case 5, 6 -> status.skip(status.unsignedByte());
                case 4 -> text = charsets.forCollation(status.take(6).unsigned(2));
                case 11 -> {
                    status.skip(status.unsignedByte());
                    status.skip(status.unsignedByte());
                }
                case 12 -> written = databases(status);
                default -> status.skip(status.remaining());
            }
        }
        return new Query(new String(text.toUtf8(body.copy(body.remaining())), UTF_8), database, written);
    }

    private static @Nullable Set<String> databases(Bytes status) {
        int count = status.unsignedByte();
        return count == TOO_MANY_DATABASES
                ? null
                : Stream.generate(status::utf8UpToZero).limit(count).collect(toSet());
    }
}
