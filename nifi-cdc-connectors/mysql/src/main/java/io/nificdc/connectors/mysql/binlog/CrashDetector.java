package io.nificdc.connectors.mysql.binlog;

import io.nificdc.api.model.SuspectedDrift;

/** Finds the files of the log that a crash has ended. After one, the tables and the log may each have commits that the other lacks. */
final class CrashDetector {
    /** The settings after a restart do not tell whether each commit was written to disk before it, so no table is exempt. */
    static final SuspectedDrift DRIFT = SuspectedDrift.lostCommits("the server has crashed, and may have lost commits");

    private boolean fileIsOpen;

    /** Takes every event. True for the first one of a file if the file before ended with neither a rotation nor a stop. */
    boolean isFirstAfterCrash(BinlogEvent event) {
        boolean crashed = fileIsOpen && event.type() == BinlogEvent.FORMAT_DESCRIPTION;
        if (event.type() == BinlogEvent.FORMAT_DESCRIPTION) {
            fileIsOpen = true;
        } else if (event.endsFile() && event.nextPosition() != 0) {
            // The rotation that the server makes up before each file has no position.
            fileIsOpen = false;
        }
        return crashed;
    }
}
