package io.nificdc.connectors.mysql.binlog;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import io.nificdc.connectors.mysql.ddl.LoggedStatement;
import io.nificdc.connectors.mysql.server.Charsets;
import io.nificdc.connectors.mysql.value.ByteCursor;
import io.nificdc.connectors.mysql.value.TextDecoder;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses the events that hold an SQL statement. */
final class QueryEvent {
    private static final int LOAD_HEADER_BYTES = 13;
    private static final int TOO_MANY_DATABASES = 254;
    private static final int USED_TEMPORARY_TABLE = 4;
    private static final int EXPLICIT_TIMESTAMPS_IN_MARIADB = 1 << 24;
    private static final byte[] BEGIN = "BEGIN".getBytes(US_ASCII);

    private final Charsets charsets;
    private TextDecoder text = new TextDecoder.Unchanged();
    private Set<String> written = Set.of();
    private long sqlMode;
    private @Nullable String timeZone;
    private boolean explicitTimestamps;
    private boolean outcomeUncertain;

    private QueryEvent(Charsets charsets) {
        this.charsets = charsets;
    }

    /** Recognises BEGIN, the most common statement, without parsing the whole event. */
    static boolean isBegin(BinlogEvent event) {
        ByteCursor header = event.body().ahead(8);
        int databaseBytes = header.unsignedByte();
        header.skip(2);
        header.skip(header.unsigned(2) + databaseBytes + 1);
        return header.hasSameRest(BEGIN);
    }

    static LoggedStatement parse(BinlogEvent event, Charsets charsets) {
        return new QueryEvent(charsets).read(event);
    }

    private LoggedStatement read(BinlogEvent event) {
        ByteCursor body = event.body().ahead(8);
        int databaseBytes = body.unsignedByte();
        outcomeUncertain = body.unsigned(2) != 0 || (event.flags() & USED_TEMPORARY_TABLE) != 0;
        long statusBytes = body.unsigned(2);
        body.skip(event.type() == BinlogEvent.EXECUTE_LOAD_QUERY ? LOAD_HEADER_BYTES : 0);
        readStatus(body.take(statusBytes));
        String database = body.utf8(databaseBytes);
        body.skip(1);
        ByteCursor sql = event.type() == BinlogEvent.MARIADB_COMPRESSED_QUERY ? BinlogEvent.inflate(body) : body;
        return new LoggedStatement(
                new String(text.toUtf8(sql.copy(sql.remaining())), UTF_8),
                database,
                written,
                sqlMode,
                timeZone,
                explicitTimestamps,
                outcomeUncertain);
    }

    /**
     * Status variables have no lengths, so the first unknown one ends the list. The needed ones come before any
     * unknown one.
     */
    private void readStatus(ByteCursor status) {
        while (status.remaining() > 0) {
            switch (status.unsignedByte()) {
                case 0 -> explicitTimestamps = (status.unsigned(4) & EXPLICIT_TIMESTAMPS_IN_MARIADB) != 0;
                case 1 -> sqlMode = status.unsigned(8);
                case 4 -> text = charsets.forCollation(status.take(6).unsigned(2));
                case 5 -> timeZone = status.utf8(status.unsignedByte());
                case 12 -> written = databases(status);
                case 16 -> explicitTimestamps = status.unsignedByte() != 0;
                case 130 -> {
                    // This is one phase of an ALTER that MariaDB logs both at its start and at its end.
                    outcomeUncertain = true;
                    status.skip(status.remaining());
                }
                case 7, 8 -> status.skip(2);
                case 13, 128 -> status.skip(3);
                case 3, 10 -> status.skip(4);
                case 9, 129 -> status.skip(8);
                case 6 -> status.skip(status.unsignedByte());
                case 11 -> {
                    status.skip(status.unsignedByte());
                    status.skip(status.unsignedByte());
                }
                default -> status.skip(status.remaining());
            }
        }
    }

    private static Set<String> databases(ByteCursor status) {
        int count = status.unsignedByte();
        return Stream.generate(status::utf8UpToZero)
                .limit(count == TOO_MANY_DATABASES ? 0 : count)
                .collect(toSet());
    }
}
