package io.nificdc.connectors.snowflake.load;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.model.TableId;
import java.io.IOException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** One of the two Snowpipe Streaming services. Thread-safe, though a channel is not. */
public interface Channels extends AutoCloseable {
    /**
     * How far a channel has come.
     *
     * @param rejected how many rows Snowflake has ever dropped from it
     */
    record Progress(@Nullable String token, long rejected, String lastError) {}

    interface Channel {
        /** Sends the rows, the last of them with the token. */
        void send(Batch batch, String token) throws SQLException, IOException;

        /** Sends a topic's rows in one piece, which is committed with its token or not at all. Their JSON is for VARIANT columns. */
        void sendRecords(Batch batch, String token) throws SQLException, IOException;

        /** Throws if the channel has failed, or another writer has opened it. */
        Progress progress() throws SQLException;

        /** Has what was sent committed at once. Throws if the channel has failed, or has rejected a row since it was opened. */
        boolean hasCommitted(String token) throws SQLException;

        /** Frees what it holds in this process. */
        default void release() {}
    }

    boolean takes(RowSize largest);

    /** Fences any earlier writer on a channel of that name, and discards what that has not committed. */
    Channel open(TableId table, String name) throws SQLException;

    @Override
    void close();
}
