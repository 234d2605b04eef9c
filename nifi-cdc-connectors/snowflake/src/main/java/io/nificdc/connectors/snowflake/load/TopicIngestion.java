package io.nificdc.connectors.snowflake.load;

import static java.util.Objects.requireNonNullElse;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.snowflake.load.classic.ClassicChannels;
import io.nificdc.connectors.snowflake.load.classic.ClassicLimits;
import io.nificdc.connectors.snowflake.login.KeyPairCredential;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.warehouse.Appender;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives each partition of a topic the appender that the ingestion method asks for. Thread-safe. */
public final class TopicIngestion implements AutoCloseable {
    /**
     * The settings that apply only to topics.
     *
     * @param lag how long the classic client may hold rows back, or null for the default of the table's format
     * @param filePatience how long Snowpipe may leave a file unconfirmed
     */
    public record Options(@Nullable Duration lag, boolean sharedClient, Duration filePatience) {
        public Options(@Nullable Duration lag, boolean sharedClient) {
            this(lag, sharedClient, Duration.ofHours(1));
        }
    }

    private final SnowflakeLogin login;
    private final Dialect dialect;
    private final IngestionMethod method;
    private final Options options;
    private final Map<IngestionMethod, Channels> shared = new EnumMap<>(IngestionMethod.class);
    private @Nullable StreamingApi api;

    public TopicIngestion(SnowflakeLogin login, Dialect dialect, IngestionMethod method, Options options) {
        this.login = login;
        this.dialect = dialect;
        this.method = method;
        this.options = options;
    }

    /** Iceberg version 0 stands for a standard table. */
    public Appender open(Session session, Appender.Request request, int icebergVersion) throws SQLException {
        IngestionMethod chosen = choose(icebergVersion);
        if (chosen == IngestionMethod.STAGED_FILES) {
            return new PipeAppender(login, dialect, api(), session, request, options.filePatience);
        }
        Duration lag = requireNonNullElse(options.lag, Duration.ofSeconds(icebergVersion > 0 ? 30 : 1));
        Supplier<Channels> client = () -> chosen == IngestionMethod.SNOWPIPE_STREAMING
                ? new RestChannels(login)
                : new ClassicChannels(login, lag, icebergVersion > 0);
        if (options.sharedClient) {
            return new ChannelAppender(share(chosen, client), request, lag, () -> {});
        }
        Channels own = client.get();
        try {
            return new ChannelAppender(own, request, lag, own::close);
        } catch (SQLException | RuntimeException e) {
            own.close();
            throw e;
        }
    }

    /** There is no fallback to the other service, because a channel of one cannot fence a stale consumer on the other. */
    private IngestionMethod choose(int icebergVersion) throws SQLException {
        if (method == IngestionMethod.SNOWPIPE_STREAMING_CLASSIC) {
            ClassicLimits.requireIceberg(icebergVersion);
        }
        return method == IngestionMethod.AUTOMATIC ? IngestionMethod.SNOWPIPE_STREAMING : method;
    }

    /** Throws if the REST service could mix up the values of a table's columns. */
    public void requireDistinctNames(TableId table, Collection<String> columns) throws SQLException {
        if ((method == IngestionMethod.AUTOMATIC || method == IngestionMethod.SNOWPIPE_STREAMING)
                && !RestChannels.areDistinct(columns)) {
            throw new SQLTransientException(
                    "two columns of " + table + " differ only in letter case, which Snowpipe Streaming could mix up."
                            + " Set Ingestion Method to Staged Files or Snowpipe Streaming Classic, or rename one field in Kafka Transforms and drop its column");
        }
    }

    /** Throws unless Snowpipe's API, which acts with the user's default role, would act with this session's. */
    public void check(Session session) throws SQLException {
        if (method == IngestionMethod.STAGED_FILES && login.credential() instanceof KeyPairCredential keyPair) {
            String role = session.queryText("SELECT CURRENT_ROLE(), CURRENT_WAREHOUSE()");
            if (!session.query(
                            "DESCRIBE USER " + keyPair.user(),
                            row -> row.getString("property").equals("DEFAULT_ROLE")
                                    && role.equalsIgnoreCase(row.getString("value")))
                    .contains(true)) {
                throw new SQLTransientException(Pipe.defaultRoleAdvice(keyPair.user(), Quotes.name(role)));
            }
        }
    }

    /** Snowflake drops channels together with their table, but a stage would keep its offsets. */
    public void forget(Session session, TableId table) throws SQLException {
        session.execute("DROP STAGE IF EXISTS " + dialect.table(PipeAppender.stageOf(table)));
    }

    private synchronized Channels share(IngestionMethod chosen, Supplier<Channels> client) {
        return shared.computeIfAbsent(chosen, unused -> client.get());
    }

    private synchronized StreamingApi api() {
        if (api == null) {
            api = new StreamingApi(login);
        }
        return api;
    }

    @Override
    public synchronized void close() {
        if (api != null) {
            api.close();
        }
        shared.values().forEach(Channels::close);
    }
}
