package io.nificdc.connectors.snowflake.load;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.model.TableId;
import java.io.IOException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Opens channels of one of the two Snowpipe Streaming services. Thread-safe, although a single channel is not. */
public interface Channels extends AutoCloseable {
    /**
     * The status of a channel.
     *
     * @param token the last offset token that has been committed
     * @param rejected how many rows Snowflake has ever dropped from the channel
     */
    record Progress(@Nullable String token, long rejected, String lastError) {}

    interface Channel {
        /** Sends the rows, and attaches the offset token to the last of them. */
        void send(Batch batch, String token) throws SQLException, IOException;

        /**
         * Sends a topic's rows in one piece, which is committed with its token or not at all. JSON goes to VARIANT
         * columns.
         */
        void sendRecords(Batch batch, String token) throws SQLException, IOException;

        /** Throws if the channel has failed, or another writer has opened it. */
        Progress progress() throws SQLException;

        /**
         * Asks for an immediate commit of what was sent, and returns whether this token is committed. Throws if the
         * channel has failed, or has rejected a row since it was opened.
         */
        boolean hasCommitted(String token) throws SQLException;

        /** Frees what the channel holds in this process. */
        default void release() {}
    }

    boolean takes(RowSize largest);

    /** Fences any earlier writer on a channel of that name, and discards what that writer has not committed. */
    Channel open(TableId table, String name) throws SQLException;

    @Override
    void close();
}
