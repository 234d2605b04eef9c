package io.nificdc.connectors.snowflake.load;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Opens channels of one of the two Snowpipe Streaming services. Thread-safe, although a single channel is not. */
public interface Channels extends AutoCloseable {
    String PART_OF = "part of ";

    /**
     * The status of a channel.
     *
     * @param token the last offset token that has been committed
     * @param rejected how many rows Snowflake has ever dropped from the channel
     */
    record Progress(@Nullable String token, long rejected, String lastError) {}

    interface Channel {
        /** Sends the rows, and attaches the offset token to the last of them. Earlier rows may get {@link #PART_OF} and the token. */
        void send(Batch batch, String token) throws SQLException, IOException;

        /**
         * Sends a topic's rows in one piece, which is committed with its token or not at all. JSON goes to VARIANT
         * columns.
         */
        void sendRecords(Batch batch, String token) throws SQLException, IOException;

        /** Throws if the channel has failed, or another writer has opened it. */
        Progress progress() throws SQLException;

        /**
         * Asks for an immediate commit of what was sent, and returns the last token that is committed. Throws if the channel
         * has failed, or has rejected a row since it was opened. It may be called while another thread sends.
         */
        Optional<String> committedToken() throws SQLException;

        /** Frees a channel whose offset nobody needs any more, and that has no rows on their way. */
        void release() throws SQLException;
    }

    /** See {@link Loader#takes}. */
    boolean takes(TableSchema schema, RowSize largest);

    /** Fences any earlier writer on a channel of that name, and discards what that writer has not committed. */
    Channel open(TableId table, String name) throws SQLException;

    @Override
    void close();
}
