package io.nificdc.connectors.mysql.server;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Position;
import io.nificdc.api.model.Timeline;
import java.util.Locale;

/** Packs a binlog file's number and a position in it into one ordered offset. */
public final class BinlogOffsets {
    public static final long FIRST_EVENT = 4;

    /** This split allows files of 64 GB, and 134 million of them. */
    private static final int POSITION_BITS = 36;

    private BinlogOffsets() {}

    public static Position position(String server, String file, long position, String resumeToken) {
        long offset = offset(file, position);
        return new Position(
                Timeline.of(server),
                offset,
                file + "/" + position,
                canResumeAt(offset) ? offset : offset(file, FIRST_EVENT),
                0,
                resumeToken);
    }

    public static long offset(String file, long position) {
        long number = Long.parseLong(file.substring(file.lastIndexOf('.') + 1));
        if (number >= 1L << (Long.SIZE - 1 - POSITION_BITS) || position >= 1L << POSITION_BITS) {
            throw new UnavailableException(file + "/" + position
                    + " is beyond what can be tracked: file number 134,217,727, and 64 GB in one file");
        }
        return number << POSITION_BITS | position;
    }

    /** Advances an offset to the end of an event, whose header holds only the low 32 bits of that position. */
    public static long advance(long offset, long lowBits) {
        return offset + ((lowBits - offset) & 0xFFFF_FFFFL);
    }

    /** Returns whether a reader can start at an offset. The request for the log holds only 32 bits of the position. */
    public static boolean canResumeAt(long offset) {
        return positionInFile(offset) <= 0xFFFF_FFFFL;
    }

    public static long startOfNextFile(long offset) {
        return ((offset >>> POSITION_BITS) + 1) << POSITION_BITS | FIRST_EVENT;
    }

    public static long positionInFile(long offset) {
        return offset & ((1L << POSITION_BITS) - 1);
    }

    /** Returns the file that holds an offset, given any file name or position label of the same log. */
    public static String file(long offset, String sibling) {
        return sibling.substring(0, sibling.lastIndexOf('.'))
                + String.format(Locale.ROOT, ".%06d", offset >>> POSITION_BITS);
    }

    public static String label(long offset, String sibling) {
        return file(offset, sibling) + "/" + positionInFile(offset);
    }
}
