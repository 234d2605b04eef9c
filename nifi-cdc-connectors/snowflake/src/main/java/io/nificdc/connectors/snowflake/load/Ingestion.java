package io.nificdc.connectors.snowflake.load;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.snowflake.load.classic.ClassicChannels;
import io.nificdc.connectors.snowflake.load.classic.ClassicLimits;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives each batch to the first loader that the ingestion method allows and that can take the batch. */
public final class Ingestion implements AutoCloseable {
    private static final Duration REFUSAL_MEMORY = Duration.ofMinutes(10);

    private final Loader chosen;

    /** The loader for tables on which Snowflake refuses the chosen one. */
    private final @Nullable Loader alternative;

    private final Loader stagedFiles;
    private final Map<TableId, Instant> refusedUntil = new ConcurrentHashMap<>();

    public Ingestion(SnowflakeLogin login, Dialect dialect, IngestionMethod method) {
        stagedFiles = new StagedFileLoader(login, dialect);

        chosen = switch (method) {
            case SNOWPIPE_STREAMING_CLASSIC -> new StreamingLoader(new ClassicChannels(login));
            case AUTOMATIC, SNOWPIPE_STREAMING -> new StreamingLoader(new RestChannels(login));
            case STAGED_FILES -> stagedFiles;
        };
        alternative = method == IngestionMethod.AUTOMATIC && ClassicLimits.supports(login)
                ? new StreamingLoader(new ClassicChannels(login))
                : null;
    }

    public Warehouse.PendingLoad load(TableId table, Batch batch) throws SQLException, IOException {
        RowSize largest = RowSize.largestOf(batch);
        refusedUntil.values().removeIf(Instant.now()::isAfter);
        if (alternative == null || !refusedUntil.containsKey(table)) {
            try {
                return orStagedFiles(chosen, batch, largest).load(table, batch);
            } catch (ChannelRefusedException e) {
                ErrorLog.log(Ingestion.class, "No channel can be opened for " + table, e);
                if (alternative == null) {
                    throw e;
                }
                refusedUntil.put(table, Instant.now().plus(REFUSAL_MEMORY));
            }
        }
        try {
            return orStagedFiles(requireNonNull(alternative), batch, largest).load(table, batch);
        } catch (SQLException e) {
            // The chosen loader gets another try, since its refusal may have been transient.
            refusedUntil.remove(table);
            throw e;
        }
    }

    private Loader orStagedFiles(Loader loader, Batch batch, RowSize largest) {
        return loader.takes(batch.schema(), largest) ? loader : stagedFiles;
    }

    @Override
    public void close() {
        Stream.of(chosen, alternative, stagedFiles)
                .filter(Objects::nonNull)
                .distinct()
                .forEach(Loader::close);
    }
}
