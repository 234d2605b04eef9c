package io.nificdc.connectors.duckdb;

import static java.util.stream.Collectors.joining;

import io.nificdc.api.codec.StoredFormat;
import io.nificdc.api.destination.Batch;
import io.nificdc.api.model.RowReader;
import io.nificdc.api.model.TableId;
import io.nificdc.api.topic.TopicTable;
import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.mapping.ConnectorSchemas;
import io.nificdc.connectors.sql.warehouse.Appender;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.ArrayUtils;

/** Appends a partition's rows in the same transaction that advances its stored offset by compare-and-set. */
final class OffsetTableAppender implements Appender {
    private static final int FORMAT = 1;
    private static final DuckDbDialect DIALECT = new DuckDbDialect();
    private static final String OFFSETS = DIALECT.table(new TableId(ConnectorSchemas.CONTROL, "TOPIC_OFFSETS"));
    private static final String IS_TABLE = " WHERE TARGET_SCHEMA = ? AND TARGET_TABLE = ?";
    private static final String IS_PARTITION = IS_TABLE + " AND TOPIC = ? AND TOPIC_ID = ? AND PARTITION_NUMBER = ?";
    private static final Pattern ABOUT_A_ROW =
            Pattern.compile("^(Constraint|Conversion|Invalid Input|Out of Range) Error");

    private final DuckDbWarehouse warehouse;
    private final TableId table;
    private final Object[] key;
    private long storedOffset;

    OffsetTableAppender(DuckDbWarehouse warehouse, Session session, Request request) throws SQLException {
        this.warehouse = warehouse;
        table = request.table();
        key = new Object[] {
            DIALECT.fold(table.schema()),
            DIALECT.fold(table.name()),
            request.partition().topic(),
            request.topicId(),
            request.partition().number()
        };
        synchronized (warehouse) {
            install(session);
            session.execute(
                    "INSERT INTO " + OFFSETS + " SELECT ?, ?, ?, ?, ?, " + TopicTable.NONE + ", " + FORMAT
                            + " WHERE NOT EXISTS (FROM " + OFFSETS + IS_PARTITION + ")",
                    ArrayUtils.addAll(key, key));
        }
        storedOffset = session.query(
                        "SELECT LAST_OFFSET, FORMAT_VERSION FROM " + OFFSETS + IS_PARTITION,
                        row -> {
                            StoredFormat.requireKnown("The table TOPIC_OFFSETS", row.getLong(2), FORMAT);
                            return row.getLong(1);
                        },
                        key)
                .getFirst();
    }

    private static void install(Session session) throws SQLException {
        session.execute(DIALECT.createSchema(ConnectorSchemas.CONTROL));
        session.execute(
                "CREATE TABLE IF NOT EXISTS " + OFFSETS
                        + " (TARGET_SCHEMA VARCHAR, TARGET_TABLE VARCHAR, TOPIC VARCHAR, TOPIC_ID VARCHAR, PARTITION_NUMBER INTEGER, LAST_OFFSET BIGINT, FORMAT_VERSION INTEGER)");
    }

    static void forget(Session session, TableId table) throws SQLException {
        install(session);
        session.execute("DELETE FROM " + OFFSETS + IS_TABLE, DIALECT.fold(table.schema()), DIALECT.fold(table.name()));
    }

    @Override
    public long storedOffset() {
        return storedOffset;
    }

    @Override
    public boolean runsStatements() {
        return true;
    }

    @Override
    public boolean isOnlyMethod() {
        return true;
    }

    @Override
    public void append(List<TopicTable.Part> parts) throws SQLException {
        long last = parts.getLast().lastOffset();
        try (Session session = warehouse.connect()) {
            session.inTransaction(Session.Action.asWork(unused -> {
                if (session.execute(
                                "UPDATE " + OFFSETS + " SET LAST_OFFSET = " + last + IS_PARTITION
                                        + " AND LAST_OFFSET = " + storedOffset,
                                key)
                        == 0) {
                    throw new SQLTransientException("another consumer has loaded the partition meanwhile");
                }
                for (TopicTable.Part part : parts) {
                    insert(session, part.rows());
                }
            }));
        }
        storedOffset = last;
    }

    private void insert(Session session, Batch batch) throws SQLException {
        String columns = batch.schema().names().stream().map(Quotes::name).collect(joining(", ", " (", ")"));
        try (RowReader rows = batch.open()) {
            BatchFunction.insert(session, DIALECT.table(table) + columns, batch.schema(), rows);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (SQLException e) {
            Matcher kind = ABOUT_A_ROW.matcher(String.valueOf(e.getMessage()));
            // The rest of the message would quote the record.
            throw kind.find()
                    ? new SQLDataException(
                            kind.group()
                                    + ": its text or JSON is not valid Unicode, or it breaks a constraint of the table",
                            e)
                    : e;
        }
    }
}
