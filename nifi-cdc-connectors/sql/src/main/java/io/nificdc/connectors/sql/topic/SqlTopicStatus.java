package io.nificdc.connectors.sql.topic;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.health.Condition;
import io.nificdc.api.health.HealthReport;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.TableId;
import io.nificdc.api.topic.Partition;
import io.nificdc.api.topic.TopicStatusView;
import io.nificdc.api.topic.TopicStatusView.Row;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.control.ControlValues;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.status.TopicStates;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes one consumer group's rows in the table behind the status view. */
record SqlTopicStatus(Warehouse warehouse, String group) implements TopicStatusView {
    private static final int ROWS_AT_A_TIME = 100;
    private static final String IS_GROUP = " WHERE CONSUMER_GROUP = ?";

    private record Shown(String topic, TableId table, boolean wasLoaded) {}

    private LazyControlTable control() {
        return new LazyControlTable(
                warehouse, TopicStates.TABLE, "the partitions' states", TopicStates.columns(warehouse.dialect()));
    }

    private String states() {
        return warehouse.dialect().table(TopicStates.TABLE);
    }

    @Override
    public Map<String, TableId> loadedTopics() {
        try (Session session = warehouse.connect()) {
            // Connectors that create the schema at once would conflict in DuckDB.
            synchronized (warehouse) {
                control().install(session);
                TopicStates.createViewIfMissing(session, warehouse.dialect());
            }
            Map<String, TableId> loaded = new HashMap<>();
            List<Shown> shown = session.query(
                    "SELECT DISTINCT TOPIC, TARGET_SCHEMA, TARGET_TABLE, CASE WHEN PARTITION_NUMBER >= 0 OR STATE = ? THEN 1 ELSE 0 END FROM "
                            + states() + IS_GROUP,
                    row -> new Shown(
                            row.getString(1), new TableId(row.getString(2), row.getString(3)), row.getInt(4) == 1),
                    FROZEN,
                    group);
            for (Shown topic : shown) {
                if (topic.wasLoaded && !warehouse.columns(session, topic.table).isEmpty()) {
                    loaded.put(topic.topic, topic.table);
                }
            }
            deleteTopics(
                    session,
                    shown.stream()
                            .map(Shown::topic)
                            .filter(topic -> !loaded.containsKey(topic))
                            .toList());
            return loaded;
        } catch (SQLException e) {
            throw warehouse.unavailable(e);
        }
    }

    @Override
    public void write(List<Row> rows, Set<Partition> removed, Instant checkedAt) {
        List<Partition> replaced = Stream.concat(
                        removed.stream(),
                        rows.stream()
                                .flatMap(row -> Stream.of(
                                        row.partition(),
                                        new Partition(row.partition().topic(), WHOLE_TOPIC))))
                .distinct()
                .toList();
        try (Session session = warehouse.connect()) {
            session.transact(unused -> {
                deleteTopics(
                        session,
                        rows.stream()
                                .filter(row -> row.state().equals(FROZEN))
                                .map(row -> row.partition().topic())
                                .toList());
                for (List<Partition> some : inParts(replaced)) {
                    delete(session, some);
                }
                for (List<Row> some : inParts(rows)) {
                    insert(session, some, checkedAt);
                }
            });
        } catch (SQLException e) {
            throw warehouse.unavailable(e);
        }
    }

    private static <T> List<List<T>> inParts(List<T> all) {
        return IntStream.iterate(0, from -> from < all.size(), from -> from + ROWS_AT_A_TIME)
                .mapToObj(from -> all.subList(from, Math.min(all.size(), from + ROWS_AT_A_TIME)))
                .toList();
    }

    private void deleteTopics(Session session, List<String> topics) throws SQLException {
        for (String topic : topics) {
            session.execute("DELETE FROM " + states() + IS_GROUP + " AND TOPIC = ?", group, topic);
        }
    }

    private void delete(Session session, List<Partition> partitions) throws SQLException {
        session.execute(
                "DELETE FROM " + states() + IS_GROUP + " AND (TOPIC, PARTITION_NUMBER) IN ("
                        + partitions.stream()
                                .map(partition -> "(?, " + partition.number() + ")")
                                .collect(joining(", ")) + ")",
                Stream.concat(Stream.of(group), partitions.stream().map(Partition::topic))
                        .toArray());
    }

    private void insert(Session session, List<Row> rows, Instant checkedAt) throws SQLException {
        Dialect dialect = warehouse.dialect();
        String values = "(?, ?, " + dialect.parameter(ColumnType.INT) + ", ?, ?, ?, ?, ?, "
                + dialect.parameter(ColumnType.DATETIME) + ", ?, ?, ?, " + dialect.parameter(ColumnType.DATETIME) + ")";
        String now = ControlValues.inUtc(checkedAt);
        List<@Nullable String> parameters = new ArrayList<>();
        for (Row row : rows) {
            Partition partition = row.partition();
            parameters.addAll(List.of(
                    group,
                    partition.topic(),
                    Integer.toString(partition.number()),
                    partition.number() == WHOLE_TOPIC ? partition.topic() : partition.toString(),
                    row.table().schema(),
                    row.table().name(),
                    row.state()));
            parameters.add(
                    row.nextOffset().isEmpty()
                            ? null
                            : Long.toString(row.nextOffset().getAsLong()));
            parameters.add(row.isCurrent() ? now : null);
            parameters.add(row.error());
            parameters.add(HealthReport.summary(row.conditions(), Condition::message));
            parameters.add(Condition.names(row.conditions()));
            parameters.add(now);
        }
        session.execute(
                "INSERT INTO " + states() + " VALUES " + String.join(", ", Collections.nCopies(rows.size(), values)),
                parameters.toArray());
    }
}
