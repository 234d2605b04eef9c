package io.nificdc.connectors.snowflake.load.classic;

import static java.util.stream.Collectors.toSet;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.JavaValues;
import io.nificdc.api.model.RowReader;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import io.nificdc.api.model.ValueLimit;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.snowflake.load.ChannelRefusedException;
import io.nificdc.connectors.snowflake.load.Channels;
import io.nificdc.connectors.snowflake.load.RowSize;
import io.nificdc.connectors.snowflake.load.ValueText;
import io.nificdc.connectors.snowflake.login.KeyPairCredential;
import io.nificdc.connectors.snowflake.login.SnowflakeLogin;
import java.io.IOException;
import java.nio.channels.Channel;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import net.snowflake.ingest.internal.net.snowflake.client.jdbc.telemetryOOB.TelemetryService;
import net.snowflake.ingest.streaming.OpenChannelRequest;
import net.snowflake.ingest.streaming.SnowflakeStreamingIngestChannel;
import net.snowflake.ingest.streaming.SnowflakeStreamingIngestClient;
import net.snowflake.ingest.streaming.SnowflakeStreamingIngestClientFactory;
import net.snowflake.ingest.utils.ErrorCode;
import net.snowflake.ingest.utils.ParameterProvider;
import net.snowflake.ingest.utils.SFException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Snowpipe Streaming's classic architecture, through the ingest SDK. */
public final class ClassicChannels implements Channels {
    private static final long MAX_ROW_BYTES = 16 * ValueLimit.MEGABYTE;
    private static final long MAX_BINARY_BYTES = 8 * ValueLimit.MEGABYTE;

    /** The SDK needs a map for each row, so rows are handed over in small groups to bound the memory. */
    private static final int VALUES_PER_INSERT = 20_000;

    /** The SDK keeps rows in the heap until it has uploaded them, so a sender waits for that after this many bytes. */
    private static final long BYTES_BETWEEN_UPLOADS = 16 * ValueLimit.MEGABYTE;

    private static final long UPLOAD_MINUTES = 5;

    private static final int OPENS_BEFORE_NEW_CLIENT = 5;

    private static final Set<String> BAD_ROW = Stream.of(
                    ErrorCode.INVALID_FORMAT_ROW, ErrorCode.INVALID_VALUE_ROW, ErrorCode.MAX_ROW_SIZE_EXCEEDED)
            .map(ErrorCode::getMessageCode)
            .collect(toSet());

    private static final Map<String, Object> SDK_SETTINGS = Map.of(
            // The SDK's throttle counts garbage as used heap, and sleeps until a collection that its own sleep
            // postpones.
            ParameterProvider.INSERT_THROTTLE_THRESHOLD_IN_PERCENTAGE,
            0,
            // The SDK's default, gzip, takes several times as long.
            ParameterProvider.BDEC_PARQUET_COMPRESSION_ALGORITHM,
            "ZSTD");

    private final SnowflakeLogin login;
    private final KeyPairCredential keyPair;
    private final AtomicLong bytesSinceUpload = new AtomicLong();
    private final Map<String, Object> settings = new HashMap<>(SDK_SETTINGS);
    private @Nullable SnowflakeStreamingIngestClient client;

    /** How often each channel has been opened since any channel last committed rows. */
    private final Map<String, Integer> openedWithoutCommit = new ConcurrentHashMap<>();

    public ClassicChannels(SnowflakeLogin login) {
        this(login, Duration.ofSeconds(1), false);
    }

    /** A client writes either Iceberg tables or standard ones. */
    public ClassicChannels(SnowflakeLogin login, Duration lag, boolean iceberg) {
        settings.put(ParameterProvider.MAX_CLIENT_LAG, lag.toMillis());
        settings.put(ParameterProvider.ENABLE_ICEBERG_STREAMING, iceberg);
        if (!(login.credential() instanceof KeyPairCredential credential)) {
            throw new IllegalArgumentException("Snowpipe Streaming Classic needs the KEY_PAIR login");
        }
        this.login = login;
        this.keyPair = credential;
    }

    @Override
    public boolean takes(TableSchema schema, RowSize largest) {
        return largest.bytes() <= MAX_ROW_BYTES && largest.binaryBytes() <= MAX_BINARY_BYTES;
    }

    @Override
    public Channel open(TableId table, String name) throws SQLException {
        if (openedWithoutCommit.merge(table + "/" + name, 1, Integer::sum) > OPENS_BEFORE_NEW_CLIENT) {
            discardClient();
        }
        try {
            SnowflakeStreamingIngestClient opener = client();
            return new Open(
                    opener,
                    opener.openChannel(OpenChannelRequest.builder(name)
                            .setDBName(Quotes.name(login.database()))
                            .setSchemaName(Quotes.name(table.schema()))
                            .setTableName(Quotes.name(table.name()))
                            .setOnErrorOption(OpenChannelRequest.OnErrorOption.ABORT)
                            .setDefaultTimezone(ZoneOffset.UTC)
                            .build()));
        } catch (SFException e) {
            throw ExceptionUtils.hasCause(e, IOException.class)
                    ? translate(e)
                    : new ChannelRefusedException(table, String.valueOf(e.getMessage()));
        }
    }

    /** The SDK keeps the account's stage for life, so after a failover all its channels fail until there is a new client. */
    private synchronized void discardClient() {
        SnowflakeStreamingIngestClient old = client;
        client = null;
        openedWithoutCommit.clear();
        if (old != null) {
            // Closing waits for uploads that may never end.
            Thread.ofPlatform().daemon().start(() -> {
                try {
                    old.close();
                } catch (Exception e) {
                    ErrorLog.log(ClassicChannels.class, "An old streaming client could not be closed", e);
                }
            });
        }
    }

    private synchronized SnowflakeStreamingIngestClient client() {
        if (client == null) {
            // The JDBC driver inside the SDK would send telemetry to a Snowflake host outside the account.
            TelemetryService.disableOOBTelemetry();
            Properties properties = new Properties();
            properties.putAll(Map.of(
                    "url",
                    login.account().url().toString(),
                    "user",
                    keyPair.user(),
                    "private_key",
                    keyPair.privateKey(),
                    "role",
                    login.role()));
            properties.values().removeIf(""::equals);
            client = SnowflakeStreamingIngestClientFactory.builder("nifi_cdc")
                    .setProperties(properties)
                    .setParameterOverrides(settings)
                    .build();
        }
        return client;
    }

    /** The SDK quotes a value in its reason for refusing it, so the reason is cut off. */
    private static SQLException translate(SFException failure) {
        return BAD_ROW.contains(failure.getVendorCode())
                ? ValueText.rejected(String.valueOf(failure.getMessage()).replaceFirst("(?s)(, )?reason:.*", ""))
                : new SQLTransientException(failure.getMessage(), failure);
    }

    @FunctionalInterface
    private interface TextReader {
        String read(Column column, byte[] utf8) throws SQLException;
    }

    private final class Open implements Channel {
        private final SnowflakeStreamingIngestClient client;
        private final SnowflakeStreamingIngestChannel channel;
        private final AtomicBoolean needsFlush = new AtomicBoolean();
        private volatile @Nullable String lastSent;

        Open(SnowflakeStreamingIngestClient client, SnowflakeStreamingIngestChannel channel) {
            this.client = client;
            this.channel = channel;
        }

        @Override
        public void send(Batch batch, String token) throws SQLException, IOException {
            if (bytesSinceUpload.addAndGet(send(batch, token, VALUES_PER_INSERT, ValueText::decode))
                    >= BYTES_BETWEEN_UPLOADS) {
                awaitUpload();
            }
        }

        private void awaitUpload() throws SQLException {
            try {
                client.flush().get(UPLOAD_MINUTES, TimeUnit.MINUTES);
                bytesSinceUpload.set(0);
            } catch (SFException | ExecutionException | TimeoutException e) {
                throw new SQLTransientException("rows could not be uploaded: " + e, e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new SQLTransientException("interrupted while rows were uploaded", e);
            }
        }

        @Override
        public void sendRecords(Batch batch, String token) throws SQLException, IOException {
            send(
                    batch,
                    token,
                    Integer.MAX_VALUE,
                    (column, text) -> column.type().equals(ColumnType.JSON)
                            ? ValueText.variant(column, text)
                            : ValueText.decode(column, text));
        }

        /** Returns about how many bytes the rows have. */
        private long send(Batch batch, String token, int valuesPerInsert, TextReader texts)
                throws SQLException, IOException {
            List<Column> columns = batch.schema().columns();
            List<String> names =
                    columns.stream().map(column -> Quotes.name(column.name())).toList();
            List<Map<String, Object>> maps = new ArrayList<>();
            long bytes = 0;
            try (RowReader rows = batch.open()) {
                while (rows.nextRow()) {
                    if (maps.size() * columns.size() >= valuesPerInsert) {
                        channel.insertRows(maps, PART_OF + token);
                        maps.clear();
                    }
                    maps.add(read(rows, columns, names, texts));
                    for (Object value : maps.getLast().values()) {
                        bytes += value instanceof String text
                                ? text.length()
                                : value instanceof byte[] binary ? binary.length : Long.BYTES;
                    }
                }
                channel.insertRows(maps, token);
                lastSent = token;
                needsFlush.set(true);
                return bytes;
            } catch (SFException e) {
                throw translate(e);
            }
        }

        private static Map<String, Object> read(
                RowReader rows, List<Column> columns, List<String> names, TextReader texts)
                throws IOException, SQLException {
            Map<String, Object> row = HashMap.newHashMap(columns.size());
            for (int i = 0; i < columns.size(); i++) {
                Column column = columns.get(i);
                Object value = JavaValues.read(rows, column.type());
                row.put(
                        names.get(i),
                        value instanceof byte[] text && !column.type().equals(ColumnType.BINARY)
                                ? texts.read(column, text)
                                : value);
            }
            return row;
        }

        private @Nullable String latestToken() {
            String token = channel.getLatestCommittedOffsetToken();
            if (token != null && token.equals(lastSent)) {
                openedWithoutCommit.clear();
            }
            return token;
        }

        @Override
        public Progress progress() throws SQLException {
            if (!channel.isValid()) {
                throw new SQLTransientException("a channel must be opened again");
            }
            try {
                return new Progress(latestToken(), 0, "");
            } catch (SFException e) {
                throw translate(e);
            }
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // A flush that fails invalidates the channel.
        public Optional<String> committedToken() throws SQLException {
            try {
                // The flush comes only now, so that batches that were sent together share one upload.
                if (needsFlush.getAndSet(false)) {
                    client.flush();
                }
                return Optional.ofNullable(latestToken());
            } catch (SFException e) {
                throw translate(e);
            }
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // All of the channel's rows are committed.
        public void release() {
            if (channel.isValid()) {
                channel.close();
            }
        }
    }

    @Override
    public synchronized void close() {
        try {
            if (client != null) {
                client.close();
            }
        } catch (Exception e) {
            throw new UnavailableException("The streaming client could not be closed: " + e.getMessage(), e);
        }
    }
}
