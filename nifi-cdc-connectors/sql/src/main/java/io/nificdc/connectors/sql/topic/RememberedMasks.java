package io.nificdc.connectors.sql.topic;

import io.nificdc.api.codec.StoredFormat;
import io.nificdc.api.model.TableId;
import io.nificdc.api.topic.Masks;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.mapping.ConnectorSchemas;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.util.List;

/**
 * Stores the transforms under which each topic was last loaded. They are kept in the destination, so that they outlive
 * NiFi's state and settings, and the topic's table too. A destination that never had a mask has no such table.
 */
final class RememberedMasks {
    private static final int FORMAT = 1;
    private static final TableId TRANSFORMS = new TableId(ConnectorSchemas.CONTROL, "TOPIC_TRANSFORMS");

    private record Row(String topic, String schema, String table, String lines) {}

    private final LazyControlTable control;
    private final String transforms;
    private final String schema;
    private final String table;

    RememberedMasks(Warehouse warehouse, TableId target) {
        control = new LazyControlTable(
                warehouse,
                TRANSFORMS,
                "masks",
                "TOPIC %1$s, TARGET_SCHEMA %1$s, TARGET_TABLE %1$s, TRANSFORMS %1$s, FORMAT_VERSION %2$s");
        Dialect dialect = warehouse.dialect();
        transforms = dialect.table(TRANSFORMS);
        schema = dialect.fold(target.schema());
        table = dialect.fold(target.name());
    }

    /** See {@link Masks#requireCovers}. */
    void check(Session session, String topic, Masks masks) throws SQLException {
        check(read(session, topic), topic, masks);
    }

    /**
     * A topic's masks follow it into any table. A topic that has no row yet must mask what the transforms of its
     * schema's other topics would have kept out of it. A topic that is new to its table must also have the masks of
     * the topics in that table.
     */
    private void check(List<Row> rows, String topic, Masks masks) {
        List<Row> own = rows.stream().filter(row -> row.topic.equals(topic)).toList();
        (own.isEmpty() ? rows : own).forEach(row -> masks.requireCovers(row.lines));
        if (own.stream().noneMatch(this::isOfThisTable)) {
            for (Row row : rows.stream().filter(this::isOfThisTable).toList()) {
                masks.requireCovers(row.lines);
                masks.requireCoversTopic(row.topic, row.lines);
            }
        }
    }

    private boolean isOfThisTable(Row row) {
        return row.schema.equals(schema) && row.table.equals(table);
    }

    /** The new row is inserted before the old ones are deleted, so that a crash in between forgets nothing. */
    void checkAndRemember(Session session, String topic, Masks masks) throws SQLException {
        List<Row> earlier = read(session, topic);
        check(earlier, topic, masks);
        if (earlier.isEmpty() && masks.descriptions().isEmpty()) {
            return;
        }
        Row present = new Row(topic, schema, table, masks.lines());
        if (!earlier.contains(present)) {
            control.install(session);
            session.execute(
                    "INSERT INTO " + transforms + " SELECT ?, ?, ?, ?, " + FORMAT, topic, schema, table, present.lines);
        }
        for (Row row : earlier) {
            if (row.topic.equals(topic) && !row.lines.equals(present.lines)) {
                session.execute("DELETE FROM " + transforms + " WHERE TOPIC = ? AND TRANSFORMS = ?", topic, row.lines);
            }
        }
    }

    /** Returns the rows of the topic, and of all topics in this schema. */
    private List<Row> read(Session session, String topic) throws SQLException {
        if (!control.exists(session)) {
            return List.of();
        }
        return session.query(
                "SELECT TOPIC, TARGET_SCHEMA, TARGET_TABLE, TRANSFORMS, FORMAT_VERSION FROM " + transforms
                        + " WHERE TOPIC = ? OR TARGET_SCHEMA = ?",
                row -> {
                    StoredFormat.requireKnown("The table " + TRANSFORMS.name(), row.getLong(5), FORMAT);
                    return new Row(row.getString(1), row.getString(2), row.getString(3), row.getString(4));
                },
                topic,
                schema);
    }
}
