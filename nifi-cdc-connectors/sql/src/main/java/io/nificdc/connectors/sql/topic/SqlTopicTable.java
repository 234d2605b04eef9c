package io.nificdc.connectors.sql.topic;

import io.nificdc.api.error.ErrorLog;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Column;
import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.TableId;
import io.nificdc.api.topic.BadRecordException;
import io.nificdc.api.topic.GapStore;
import io.nificdc.api.topic.Masks;
import io.nificdc.api.topic.OffsetGap;
import io.nificdc.api.topic.Partition;
import io.nificdc.api.topic.TopicDestination;
import io.nificdc.api.topic.TopicStatusView;
import io.nificdc.api.topic.TopicTable;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.dialect.TableFormat;
import io.nificdc.connectors.sql.warehouse.Appender;
import io.nificdc.connectors.sql.warehouse.Warehouse;
import java.io.IOException;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** A topic's table in any {@link Warehouse}. */
public final class SqlTopicTable implements TopicTable {
    private final Warehouse warehouse;
    private final Dialect dialect;
    private final TableId name;
    private final List<String> required;
    private final TopicHistory history;
    private final RememberedMasks rememberedMasks;
    private final RememberedGaps gaps;
    /** Checked topics are cached, since a query for each partition and retry would keep a warehouse running. */
    private final Set<String> topicsWithRememberedMasks = new HashSet<>();

    public SqlTopicTable(Warehouse warehouse, TableId name, boolean schematized) {
        this.warehouse = warehouse;
        this.dialect = warehouse.dialect();
        this.name = name;
        required = schematized ? List.of(METADATA) : List.of(METADATA, CONTENT);
        history = new TopicHistory(dialect, name);
        rememberedMasks = new RememberedMasks(warehouse, name);
        gaps = new RememberedGaps(warehouse, name);
    }

    public static TopicDestination in(Warehouse warehouse) {
        return new TopicDestination() {
            @Override
            public TopicTable table(TableId name, boolean schematized) {
                return new SqlTopicTable(warehouse, name, schematized);
            }

            @Override
            public TopicStatusView statusView(String group) {
                return new SqlTopicStatus(warehouse, group);
            }
        };
    }

    @Override
    public PartitionAppender open(Partition partition, String topicId, Masks masks) {
        try (Session session = warehouse.connect()) {
            TableFormat format = warehouse.format(session);
            List<Field> fields = prepare(session, format, partition.topic(), masks);
            GapStore ofPartition = gaps.of(session, partition, topicId);
            List<OffsetGap> cuts = ofPartition.all().stream()
                    .filter(gap -> gap.isCut() && gap.accepted())
                    .toList();
            Appender.Request request = new Appender.Request(
                    name, format, partition, TopicHistory.idAfterCuts(topicId, cuts.size()), ofPartition);
            Appender appender = warehouse.topics().appender(session, request);
            try {
                return new SqlPartitionAppender(
                        request,
                        fields,
                        appender,
                        history.of(session, find(fields, METADATA).orElseThrow(), request, appender),
                        cuts.isEmpty() ? NONE : cuts.getLast().cutTo() - 1);
            } catch (SQLException | RuntimeException e) {
                appender.close();
                throw e;
            }
        } catch (SQLException e) {
            throw warehouse.unavailable(e);
        }
    }

    @Override
    public void release(Partition partition) {
        gaps.release(partition);
    }

    @Override
    public String preview(String topic, Masks masks) {
        try (Session session = warehouse.connect()) {
            warehouse.topics().checkTopics(session);
            rememberedMasks.check(session, topic, masks);
            return warehouse.columns(session, name).isEmpty()
                    ? create(warehouse.format(session))
                    : "-- " + name + " exists, and is appended to";
        } catch (SQLException e) {
            throw warehouse.unavailable(e);
        }
    }

    private String create(TableFormat format) {
        return format.create(
                dialect.table(name),
                required.stream()
                        .map(column -> new Column(column, ColumnType.JSON, false))
                        .toList());
    }

    private List<Field> prepare(Session session, TableFormat format, String topic, Masks masks) throws SQLException {
        // Two tables that share a new schema would conflict in DuckDB.
        synchronized (warehouse) {
            boolean missing = warehouse.columns(session, name).isEmpty();
            if (missing) {
                topicsWithRememberedMasks.clear();
            }
            if (!topicsWithRememberedMasks.contains(topic)) {
                rememberedMasks.checkAndRemember(session, topic, masks);
                topicsWithRememberedMasks.add(topic);
            }
            if (missing) {
                history.forget();
                gaps.forget(session);
                warehouse.topics().prepareTopicTable(session, name);
                session.execute(create(format));
            }
        }
        List<Field> fields = fields(session, format);
        for (String column : required) {
            if (find(fields, column)
                    .map(Field::type)
                    .filter(type -> type.equals(ColumnType.JSON) || type.equals(ColumnType.TEXT))
                    .isEmpty()) {
                throw new UnavailableException("the table " + name + " exists, but has no column " + column
                        + " of type " + format.declared(ColumnType.JSON)
                        + ". Add that column, or choose another table in Kafka Topic To Table Map");
            }
        }
        return fields;
    }

    private List<Field> fields(Session session, TableFormat format) throws SQLException {
        return warehouse.columns(session, name).entrySet().stream()
                .map(column -> new TopicFields(format)
                        .of(
                                column.getKey(),
                                column.getValue().type(),
                                column.getValue().required()))
                .toList();
    }

    private Optional<Field> find(List<Field> fields, String column) {
        return fields.stream()
                .filter(field -> dialect.fold(field.name()).equals(dialect.fold(column)))
                .findAny();
    }

    private final class SqlPartitionAppender implements PartitionAppender {
        private final Appender.Request request;
        private final TopicHistory.Progress progress;
        private final long lastBeforeCut;
        private volatile List<Field> fields;
        private volatile Appender appender;

        SqlPartitionAppender(
                Appender.Request request,
                List<Field> fields,
                Appender appender,
                TopicHistory.Progress progress,
                long lastBeforeCut) {
            this.lastBeforeCut = lastBeforeCut;
            this.request = request;
            this.fields = fields;
            this.appender = appender;
            this.progress = progress;
        }

        @Override
        public List<Field> fields() {
            return fields;
        }

        @Override
        public Field newField(String column, ColumnType type) {

            return new TopicFields(request.format()).planned(column, type);
        }

        @Override
        public String fold(String column) {
            return dialect.fold(column);
        }

        @Override
        public long storedOffset() {
            return Math.max(progress.storedOffset(), lastBeforeCut);
        }

        @Override
        public OptionalLong storedMillis() {
            try (Session session = warehouse.connect()) {
                return history.millisAt(session, find(fields, METADATA).orElseThrow(), request, storedOffset());
            } catch (SQLException e) {
                throw warehouse.unavailable(e);
            }
        }

        @Override
        public String topicId() {
            return request.topicId();
        }

        @Override
        public GapStore gaps() {
            return request.gaps();
        }

        @Override
        public Duration delay() {
            return appender.lag();
        }

        @Override
        public boolean runsStatements() {
            return appender.runsStatements();
        }

        @Override
        public boolean wasLoadedBefore() {
            return progress.wasLoadedBefore();
        }

        @Override
        public boolean hasEarlierTopic() {
            return progress.hasEarlierTopic();
        }

        @Override
        public boolean hasTopic() {
            return progress.hasTopic();
        }

        @Override
        public void append(List<Part> parts) {
            List<Column> columns = parts.getLast().rows().schema().columns();
            try {
                if (!columns.stream().allMatch(this::has)) {
                    add(columns);
                }
                appender.append(parts);
            } catch (SQLDataException e) {
                ErrorLog.log(SqlTopicTable.class, name + " refuses a row", e);
                throw new BadRecordException(String.valueOf(e.getMessage()));
            } catch (SQLException e) {
                throw warehouse.unavailable(e);
            } catch (IOException e) {
                throw new UnavailableException("rows for " + name + " cannot be written: " + e.getMessage(), e);
            }
        }

        private boolean has(Column column) {
            return find(fields, column.name())
                    .filter(field -> column.type().equals(field.type()))
                    .isPresent();
        }

        /**
         * The appender is opened again, because a channel knows only the columns that the table had when it was
         * opened.
         */
        private void add(List<Column> columns) throws SQLException {
            long expected = appender.storedOffset();
            try (Session session = warehouse.connect()) {
                addMissing(session, columns);
                appender.close();
                appender = warehouse.topics().appender(session, request);
            }
            if (appender.storedOffset() != expected || !columns.stream().allMatch(this::has)) {
                throw new SQLTransientException("another writer has changed " + name + " while columns were added");
            }
        }

        private void addMissing(Session session, List<Column> columns) throws SQLException {
            TableFormat format = request.format();
            synchronized (SqlTopicTable.this) {
                List<Field> present = SqlTopicTable.this.fields(session, format);
                for (Column column : columns) {
                    if (find(present, column.name()).isEmpty()) {
                        session.execute(format.alter(dialect.table(name)) + "ADD COLUMN " + Quotes.name(column.name())
                                + " " + format.declared(column.type()));
                    }
                }
            }
            fields = SqlTopicTable.this.fields(session, format);
        }

        @Override
        public void close() {
            appender.close();
        }
    }
}
