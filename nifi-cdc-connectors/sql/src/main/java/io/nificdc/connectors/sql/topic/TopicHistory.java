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

/** What a table's own rows say of how far its topics have been loaded. Asking scans the table, so partitions share an answer. Thread-safe. */
final class TopicHistory {
    private static final Duration FRESH = Duration.ofSeconds(30);
    /** Well within the 30 days after which a channel loses its offset. */
    private static final Duration LONGEST_USE = Duration.ofDays(1);

    /** See {@link TopicTable.PartitionAppender}. */
    record Past(long storedOffset, boolean hasTopic, boolean hadTopic, boolean hasEarlierTopic) {}

    /** Rows of Snowflake's own connector have an empty id. */
    private record Reach(String topic, String topicId, int partition, long offset, OptionalLong millis) {}

    private final Dialect dialect;
    private final TableId table;
    /** By the broker's id of each topic that has been looked for: whether the table had rows of it at the first look. */
    private final Map<String, Boolean> hadTopic = new HashMap<>();

    private final Set<String> seenKeys = new HashSet<>();
    private List<Reach> reaches = List.of();
    private Instant askedAt = Instant.EPOCH;

    TopicHistory(Dialect dialect, TableId table) {
        this.dialect = dialect;
        this.table = table;
    }

    synchronized void forget() {
        hadTopic.clear();
        reaches = List.of();
    }

    /** Kafka's ids hold no plus sign. */
    static String idAfterCuts(String topicId, int cuts) {
        return cuts == 0 ? topicId : topicId + "+" + cuts;
    }

    private static String brokersId(String idInRows) {
        return StringUtils.substringBefore(idInRows, "+");
    }

    /** An older answer serves where it skips nothing: the method does not change while this lives, so appenders know of all rows since. */
    synchronized Past of(Session session, TopicTable.Field metadata, Appender.Request request, Appender appender)
            throws SQLException {
        boolean known = appender.storedOffset() != TopicTable.NONE;
        if (known && appender.isOnlyWay()) {
            return new Past(appender.storedOffset(), true, true, false);
        }
        Duration age = Duration.between(askedAt, Instant.now());
        Past remembered = recall(request, appender);
        boolean harmless = remembered.storedOffset == appender.storedOffset()
                && (known || (seenKeys.contains(request.key()) && age.compareTo(LONGEST_USE) < 0));
        if (!hasLookedFor(request) || !(harmless || age.compareTo(FRESH) < 0)) {
            look(session, metadata, request);
        }
        seenKeys.add(request.key());
        return recall(request, appender);
    }

    /** The timestamp of the partition's last record, if that has this offset. */
    synchronized OptionalLong millisAt(
            Session session, TopicTable.Field metadata, Appender.Request request, long offset) throws SQLException {
        if (!hasLookedFor(request)) {
            look(session, metadata, request);
        }
        return ofPartition(request)
                .filter(reach -> reach.offset == offset)
                .map(Reach::millis)
                .findAny()
                .orElse(OptionalLong.empty());
    }

    private boolean hasLookedFor(Appender.Request request) {
        return hadTopic.containsKey(brokersId(request.topicId()));
    }

    private void look(Session session, TopicTable.Field metadata, Appender.Request request) throws SQLException {
        reaches = scan(session, metadata);
        askedAt = Instant.now();
        hadTopic.putIfAbsent(
                brokersId(request.topicId()), ofTopic(request).findAny().isPresent());
    }

    private Past recall(Appender.Request request, Appender appender) {
        return new Past(
                ofPartition(request).mapToLong(Reach::offset).reduce(appender.storedOffset(), Math::max),
                appender.storedOffset() != TopicTable.NONE
                        || ofTopic(request).findAny().isPresent(),
                hadTopic.getOrDefault(brokersId(request.topicId()), false),
                hasEarlierTopic(request));
    }

    private Stream<Reach> ofName(Appender.Request request) {
        return reaches.stream()
                .filter(reach -> reach.topic.equals(request.partition().topic()));
    }

    private boolean hasEarlierTopic(Appender.Request request) {
        return ofName(request)
                .anyMatch(reach ->
                        !reach.topicId.isEmpty() && !brokersId(reach.topicId).equals(brokersId(request.topicId())));
    }

    private Stream<Reach> ofTopic(Appender.Request request) {
        boolean hasEarlierTopic = hasEarlierTopic(request);
        return ofName(request)
                .filter(reach -> reach.topicId.isEmpty()
                        ? !hasEarlierTopic
                        : brokersId(reach.topicId).equals(brokersId(request.topicId())));
    }

    /** Only the rows since the last cut. */
    private Stream<Reach> ofPartition(Appender.Request request) {
        return ofTopic(request)
                .filter(reach -> reach.partition == request.partition().number())
                .filter(reach -> request.topicId()
                        .equals(reach.topicId.isEmpty() ? brokersId(request.topicId()) : reach.topicId));
    }

    private List<Reach> scan(Session session, TopicTable.Field metadata) throws SQLException {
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
                row -> new Reach(
                        Objects.toString(row.getString(1), ""),
                        Objects.toString(row.getString(2), ""),
                        row.getInt(3),
                        row.getLong(4),
                        row.getLong(5) < 0 ? OptionalLong.empty() : OptionalLong.of(row.getLong(5))));
    }
}
