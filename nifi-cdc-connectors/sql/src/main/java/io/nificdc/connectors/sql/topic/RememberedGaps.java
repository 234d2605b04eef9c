package io.nificdc.connectors.sql.topic;

import io.nificdc.api.codec.StoredFormat;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.TableId;
import io.nificdc.api.topic.GapStore;
import io.nificdc.api.topic.OffsetGap;
import io.nificdc.api.topic.Partition;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.mapping.ConnectorSchemas;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Stores the offset gaps of one table. Rows are only added: one when a gap is found, and one when it is accepted.
 * Thread-safe.
 */
final class RememberedGaps {
    private static final int FORMAT = 1;
    private static final TableId GAPS = new TableId(ConnectorSchemas.CONTROL, "TOPIC_GAPS");
    private static final String IS_TABLE = " WHERE TARGET_SCHEMA = ? AND TARGET_TABLE = ?";

    private final Warehouse warehouse;
    private final LazyControlTable control;
    private final String gaps;
    private final String schema;
    private final String table;

    /**
     * Gaps are cached, since a query at each retry would keep a warehouse running. Only a partition's own consumer
     * adds to its gaps.
     */
    private final Map<Partition, OfPartition> known = new ConcurrentHashMap<>();

    RememberedGaps(Warehouse warehouse, TableId target) {
        this.warehouse = warehouse;
        control = new LazyControlTable(
                warehouse,
                GAPS,
                "gaps",
                "TARGET_SCHEMA %1$s, TARGET_TABLE %1$s, TOPIC %1$s, TOPIC_ID %1$s, PARTITION_NUMBER %2$s, GAP_NUMBER %2$s, GAP %1$s, REASON %1$s, CUT_TO %3$s, ACCEPTED %2$s, FORMAT_VERSION %2$s");
        gaps = warehouse.dialect().table(GAPS);
        schema = warehouse.dialect().fold(target.schema());
        table = warehouse.dialect().fold(target.name());
    }

    GapStore of(Session session, Partition partition, String topicId) throws SQLException {
        OfPartition found = known.get(partition);
        if (found == null || !found.topicId.equals(topicId)) {
            found = new OfPartition(
                    partition, topicId, control.exists(session) ? read(session, partition, topicId) : List.of());
            known.put(partition, found);
        }
        return found;
    }

    private List<OffsetGap> read(Session session, Partition partition, String topicId) throws SQLException {
        return session.query(
                "SELECT GAP, REASON, CUT_TO, ACCEPTED, FORMAT_VERSION FROM " + gaps + IS_TABLE
                        + " AND TOPIC = ? AND TOPIC_ID = ? AND PARTITION_NUMBER = " + partition.number()
                        + " ORDER BY GAP_NUMBER, ACCEPTED",
                row -> {
                    StoredFormat.requireKnown("The table " + GAPS.name(), row.getLong(5), FORMAT);
                    return new OffsetGap(row.getString(1), row.getString(2), row.getLong(3), row.getInt(4) != 0);
                },
                schema,
                table,
                partition.topic(),
                topicId);
    }

    void release(Partition partition) {
        known.remove(partition);
    }

    /** A table that is created again has no gaps. */
    void forget(Session session) throws SQLException {
        known.clear();
        if (control.exists(session)) {
            session.execute("DELETE FROM " + gaps + IS_TABLE, schema, table);
        }
    }

    private final class OfPartition implements GapStore {
        private final Partition partition;
        private final String topicId;
        private final Map<String, OffsetGap> byName = new LinkedHashMap<>();

        OfPartition(Partition partition, String topicId, List<OffsetGap> rows) {
            this.partition = partition;
            this.topicId = topicId;
            rows.forEach(
                    gap -> byName.merge(gap.name(), gap, (earlier, later) -> earlier.accepted() ? earlier : later));
        }

        @Override
        public synchronized List<OffsetGap> all() {
            return List.copyOf(byName.values());
        }

        @Override
        public synchronized void remember(OffsetGap gap) {
            OffsetGap earlier = byName.get(gap.name());
            if (earlier != null && (earlier.accepted() || !gap.accepted())) {
                return;
            }
            try (Session session = warehouse.connect()) {
                // Two partitions that create the table at once would conflict in DuckDB.
                synchronized (warehouse) {
                    control.install(session);
                }
                session.execute(
                        "INSERT INTO " + gaps + " SELECT ?, ?, ?, ?, " + partition.number() + ", " + byName.size()
                                + ", ?, ?, " + gap.cutTo() + ", " + (gap.accepted() ? 1 : 0) + ", " + FORMAT,
                        schema,
                        table,
                        partition.topic(),
                        topicId,
                        gap.name(),
                        gap.reason());
            } catch (SQLException | UnavailableException e) {
                // The row may have been stored despite the error, so the cached gaps are dropped.
                release(partition);
                throw new UnavailableException(
                        gap.reason() + ". This gap cannot be remembered yet" + warehouse.grantAdvice(GAPS) + ": "
                                + (e instanceof SQLException failure ? warehouse.unavailable(failure) : e).getMessage(),
                        e);
            }
            byName.put(gap.name(), gap);
        }
    }
}
