package io.nificdc.connectors.sql.topic;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.TableId;
import io.nificdc.api.topic.TopicTable;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.warehouse.Appender;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Finds out from a table's own rows how far its topics have been loaded. The query reads the whole table, so
 * partitions share its result. Thread-safe.
 */
final class TopicHistory {
    private static final Duration FRESH = Duration.ofSeconds(30);
    /** A result is reused for far less than the 30 days after which a channel loses its offset. */
    private static final Duration LONGEST_USE = Duration.ofDays(1);

    /** See {@link TopicTable.PartitionAppender}. */
    record Progress(long storedOffset, boolean hasTopic, boolean wasLoadedBefore, boolean hasEarlierTopic) {}

    /**
     * The last record that the table has of one partition. Rows of Snowflake's own connector have an empty topic id.
     */
    private record LastRecord(String topic, String topicId, int partition, long offset, OptionalLong millis) {}

    private final Dialect dialect;
    private final TableId table;
    /** Whether the table had rows of a topic when it was first queried for that topic, by the broker's topic id. */
    private final Map<String, Boolean> wasLoadedBefore = new HashMap<>();

    private final Set<String> seenKeys = new HashSet<>();
    private List<LastRecord> lastRecords = List.of();
    private Instant queriedAt = Instant.EPOCH;

    TopicHistory(Dialect dialect, TableId table) {
        this.dialect = dialect;
        this.table = table;
    }

    synchronized void forget() {
        wasLoadedBefore.clear();
        lastRecords = List.of();
    }

    /** A plus sign is a safe separator, because Kafka's topic ids never contain one. */
    static String idAfterCuts(String topicId, int cuts) {
        return cuts == 0 ? topicId : topicId + "+" + cuts;
    }

    private static String brokersId(String idInRows) {
        return StringUtils.substringBefore(idInRows, "+");
    }

    /**
     * An older result is reused where it cannot make the loader skip records. The ingestion method does not change
     * during this object's life, so the appenders know of all rows written since.
     */
    synchronized Progress of(Session session, TopicTable.Field metadata, Appender.Request request, Appender appender)
            throws SQLException {
        boolean known = appender.storedOffset() != TopicTable.NONE;
        if (known && appender.isOnlyMethod()) {
            return new Progress(appender.storedOffset(), true, true, false);
        }
        Duration age = Duration.between(queriedAt, Instant.now());
        Progress cached = fromCache(request, appender);
        boolean skipsNothing = cached.storedOffset == appender.storedOffset()
                && (known || (seenKeys.contains(request.key()) && age.compareTo(LONGEST_USE) < 0));
        if (!hasQueriedFor(request) || !(skipsNothing || age.compareTo(FRESH) < 0)) {
            refresh(session, metadata, request);
        }
        seenKeys.add(request.key());
        return fromCache(request, appender);
    }

    /** Returns the timestamp of the partition's last record, if that record has this offset. */
    synchronized OptionalLong millisAt(
            Session session, TopicTable.Field metadata, Appender.Request request, long offset) throws SQLException {
        if (!hasQueriedFor(request)) {
            refresh(session, metadata, request);
        }
        return ofPartition(request)
                .filter(last -> last.offset == offset)
                .map(LastRecord::millis)
                .findAny()
                .orElse(OptionalLong.empty());
    }

    private boolean hasQueriedFor(Appender.Request request) {
        return wasLoadedBefore.containsKey(brokersId(request.topicId()));
    }

    private void refresh(Session session, TopicTable.Field metadata, Appender.Request request) throws SQLException {
        lastRecords = queryLastRecords(session, metadata);
        queriedAt = Instant.now();
        wasLoadedBefore.putIfAbsent(
                brokersId(request.topicId()), ofTopic(request).findAny().isPresent());
    }

    private Progress fromCache(Appender.Request request, Appender appender) {
        return new Progress(
                ofPartition(request).mapToLong(LastRecord::offset).reduce(appender.storedOffset(), Math::max),
                appender.storedOffset() != TopicTable.NONE
                        || ofTopic(request).findAny().isPresent(),
                wasLoadedBefore.getOrDefault(brokersId(request.topicId()), false),
                hasEarlierTopic(request));
    }

    private Stream<LastRecord> ofName(Appender.Request request) {
        return lastRecords.stream()
                .filter(last -> last.topic.equals(request.partition().topic()));
    }

    private boolean hasEarlierTopic(Appender.Request request) {
        return ofName(request)
                .anyMatch(last ->
                        !last.topicId.isEmpty() && !brokersId(last.topicId).equals(brokersId(request.topicId())));
    }

    private Stream<LastRecord> ofTopic(Appender.Request request) {
        boolean hasEarlierTopic = hasEarlierTopic(request);
        return ofName(request)
                .filter(last -> last.topicId.isEmpty()
                        ? !hasEarlierTopic
                        : brokersId(last.topicId).equals(brokersId(request.topicId())));
    }

    /** Returns only the rows written since the partition's log was last cut back. */
    private Stream<LastRecord> ofPartition(Appender.Request request) {
        return ofTopic(request)
                .filter(last -> last.partition == request.partition().number())
                .filter(last ->
                        request.topicId().equals(last.topicId.isEmpty() ? brokersId(request.topicId()) : last.topicId));
    }

    private List<LastRecord> queryLastRecords(Session session, TopicTable.Field metadata) throws SQLException {
        BiFunction<String, ColumnType, String> member = (name, type) ->
                "CAST(" + dialect.member(Quotes.name(metadata.name()), requireNonNull(metadata.type()), name) + " AS "
                        + dialect.type(type) + ")";
        return session.query(
                "SELECT " + member.apply("topic", ColumnType.TEXT) + ", " + member.apply("topic_id", ColumnType.TEXT)
                        + ", " + member.apply("partition", ColumnType.LONG)
                        + ", MAX(" + member.apply("offset", ColumnType.LONG) + "), MAX_BY(COALESCE("
                        + member.apply("CreateTime", ColumnType.LONG) + ", "
                        + member.apply("LogAppendTime", ColumnType.LONG) + ", -1), "
                        + member.apply("offset", ColumnType.LONG) + ") FROM " + dialect.table(table)
                        + " WHERE " + member.apply("offset", ColumnType.LONG) + " IS NOT NULL GROUP BY 1, 2, 3",
                row -> new LastRecord(
                        Objects.toString(row.getString(1), ""),
                        Objects.toString(row.getString(2), ""),
                        row.getInt(3),
                        row.getLong(4),
                        row.getLong(5) < 0 ? OptionalLong.empty() : OptionalLong.of(row.getLong(5))));
    }
}
