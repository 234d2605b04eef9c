package io.nificdc.connectors.sql.control;

import io.nificdc.api.codec.ModelCodecs;
import io.nificdc.api.destination.Merge;
import io.nificdc.api.destination.StatusUpdate;
import io.nificdc.api.model.ColumnType;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * The one row that says which connector owns the destination and how far it has merged. Every merge must win a
 * compare-and-set on this row, which fences stale nodes.
 */
public final class InstallationTable {
    private final Session session;
    private final Dialect dialect;
    private final String installation;

    InstallationTable(Session session, Dialect dialect, String installation) {
        this.session = session;
        this.dialect = dialect;
        this.installation = installation;
    }

    public boolean isOutdated() throws SQLException {
        return session.queryLong(
                        "SELECT count(*) FROM " + installation + " WHERE FORMAT_VERSION < ?", ControlTables.FORMAT)
                > 0;
    }

    public void markUpToDate() throws SQLException {
        session.execute(
                "UPDATE " + installation + " SET FORMAT_VERSION = ? WHERE FORMAT_VERSION < ?",
                ControlTables.FORMAT,
                ControlTables.FORMAT);
    }

    public boolean isOwnedBy(String id) throws SQLException {
        return session.queryLong("SELECT count(*) FROM " + installation + " WHERE ID = ?", id) > 0;
    }

    public void takeOver(String earlier, String id) throws SQLException {
        session.execute("UPDATE " + installation + " SET ID = ? WHERE ID = ?", id, earlier);
    }

    public boolean isCurrent(Merge merge) throws SQLException {
        return session.queryLong(
                        "SELECT count(*) FROM " + installation + " WHERE ID = ? AND MERGES = ? AND WATERMARK <= ?",
                        merge.installation(),
                        merge.mergesBefore(),
                        merge.upTo().offset())
                > 0;
    }

    /**
     * Returns whether the merge has taken effect, since COMMIT succeeds even if the transaction was rolled back before
     * it.
     */
    public boolean showsCommitted(Merge merge) throws SQLException {
        return session.queryLong(
                        "SELECT count(*) FROM " + installation + " WHERE MERGES > ? AND WATERMARK >= ?",
                        merge.mergesBefore(),
                        merge.upTo().offset())
                > 0;
    }

    /** Runs the compare-and-set that every merge must win, and returns whether this merge has won it. */
    public boolean claim(Merge merge) throws SQLException {
        String sourceTime = ControlValues.inUtc(merge.upTo().sourceTime().orElse(null));
        String time = dialect.parameter(ColumnType.DATETIME);
        return session.execute(
                        "UPDATE " + installation
                                + " SET MERGES = MERGES + 1, WATERMARK = ?, MERGED_POSITION = ?, RESUME_AT = ?, SOURCE_TIME = "
                                + time
                                + ", CURRENT_AT = COALESCE(" + (merge.steps().isEmpty() ? "CURRENT_AT, " : "") + time
                                + ", " + dialect.now()
                                + ") WHERE ID = ? AND MERGES = ? AND WATERMARK <= ?",
                        merge.upTo().offset(),
                        merge.upTo().label(),
                        ModelCodecs.POSITION.toJson(merge.upTo()),
                        sourceTime,
                        sourceTime,
                        merge.installation(),
                        merge.mergesBefore(),
                        merge.upTo().offset())
                > 0;
    }

    /** Returns false if another installation has taken over, or a merge has gone past the heartbeat's position. */
    public boolean recordHeartbeat(String id, StatusUpdate.@Nullable Heartbeat heartbeat) throws SQLException {
        if (heartbeat == null) {
            return isOwnedBy(id);
        }
        String time = dialect.parameter(ColumnType.DATETIME);
        return session.execute(
                        "UPDATE " + installation + " SET MERGED_POSITION = ?, SOURCE_TIME = " + time + ", CURRENT_AT = "
                                + time + " WHERE ID = ? AND WATERMARK <= ?",
                        heartbeat.position().label(),
                        ControlValues.inUtc(heartbeat.position().sourceTime().orElse(null)),
                        ControlValues.inUtc(heartbeat.at()),
                        id,
                        heartbeat.position().offset())
                > 0;
    }
}
