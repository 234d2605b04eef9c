package io.nificdc.connectors.mysql.binlog;

import io.nificdc.connectors.mysql.server.GtidSet;
import io.nificdc.connectors.mysql.value.ByteCursor;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads the GTID out of the event that heads a transaction. */
final class GtidEvents {
    private static final int UUID_BYTES = 16;

    private byte[] lastUuid = {};
    private String lastOrigin = "";

    /** Returns the event's GTID, or null for a transaction without one. */
    GtidSet.@Nullable Gtid of(BinlogEvent event) {
        ByteCursor body = event.body().ahead(0);
        return switch (event.type()) {
            case BinlogEvent.GTID -> {
                body.skip(1);
                yield new GtidSet.Gtid(origin(body.take(UUID_BYTES)), body.unsigned(8));
            }
            case BinlogEvent.TAGGED_GTID -> tagged(body);
            case BinlogEvent.MARIADB_GTID -> {
                long number = body.unsigned(8);
                yield new GtidSet.Gtid(body.unsigned(4) + "-" + event.serverId(), number);
            }
            default -> null;
        };
    }

    private String origin(ByteCursor uuid) {
        if (!uuid.hasSameRest(lastUuid)) {
            lastUuid = uuid.copy(UUID_BYTES);
            lastOrigin =
                    new UUID(ByteCursor.bigEndian(lastUuid, 0, 8), ByteCursor.bigEndian(lastUuid, 8, 8)).toString();
        }
        return lastOrigin;
    }

    /**
     * Reads a tagged GTID. After a version, a size and a count come numbered fields: flags, the UUID byte by byte, the
     * signed number, and the tag.
     */
    private GtidSet.Gtid tagged(ByteCursor body) {
        for (int header = 0; header < 3; header++) {
            variable(body);
        }
        variable(field(body, 0));
        field(body, 1);
        byte[] uuid = new byte[UUID_BYTES];
        for (int i = 0; i < uuid.length; i++) {
            uuid[i] = (byte) variable(body);
        }
        long number = variable(field(body, 2)) >>> 1;
        String tag = body.utf8(variable(field(body, 3))).toLowerCase(Locale.ROOT);
        return new GtidSet.Gtid(origin(new ByteCursor(uuid)) + (tag.isEmpty() ? "" : ":" + tag), number);
    }

    private static ByteCursor field(ByteCursor body, int number) {
        if (variable(body) != number) {
            throw new IllegalArgumentException("damaged data: a tagged GTID lacks its field " + number);
        }
        return body;
    }

    /** Reads a variable-length number. The low one-bits of its first byte say how many more bytes there are. */
    private static long variable(ByteCursor body) {
        int first = body.unsignedByte();
        int more = Integer.numberOfTrailingZeros(~first);
        return more == 8 ? body.unsigned(8) : (body.unsigned(more) << 8 | first) >>> (more + 1);
    }
}
