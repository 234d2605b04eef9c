package io.nificdc.connectors.mysql.binlog;

import io.nificdc.api.model.SuspectedDrift;

/**
 * Finds the binlog files that a crash has ended. After a crash, the tables and the log may each have commits that the
 * other lacks.
 */
final class CrashDetector {
    /**
     * Every table is suspected, because the settings after a restart do not show whether each commit before it was
     * written to disk.
     */
    static final SuspectedDrift DRIFT = SuspectedDrift.lostCommits("the server has crashed, and may have lost commits");

    private boolean fileIsOpen;

    /**
     * Must be given every event, and returns true for the first one of a file if the file before ended with neither a
     * rotation nor a stop.
     */
    boolean isFirstAfterCrash(BinlogEvent event) {
        boolean crashed = fileIsOpen && event.type() == BinlogEvent.FORMAT_DESCRIPTION;
        if (event.type() == BinlogEvent.FORMAT_DESCRIPTION) {
            fileIsOpen = true;
        } else if (event.endsFile() && event.nextPosition() != 0) {
            // Only a real rotation closes a file. The artificial one that the server sends before each file has no
            // position.
            fileIsOpen = false;
        }
        return crashed;
    }
}
