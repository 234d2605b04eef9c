package io.nificdc.connectors.sql.status;

import io.nificdc.api.model.ColumnType;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.mapping.ConnectorSchemas;
import java.sql.SQLException;

/**
 * The half of {@link StatusView} that shows topics. A connector for a database's tables creates both halves. A
 * connector that loads topics creates a view of its own half, and only if there is no view yet.
 */
public final class TopicStates {
    public static final TableId TABLE = new TableId(ConnectorSchemas.CONTROL, "TOPIC_STATES");

    /** The columns of this query have the same names and order as those of the other half. */
    static final String QUERY =
            "SELECT p.CONSUMER_GROUP AS SOURCE_SCHEMA, p.SOURCE_TABLE, p.TARGET_SCHEMA, p.TARGET_TABLE, p.STATE, p.SOURCE_POSITION,"
                    + " p.CURRENT_AT AS SOURCE_TIME, p.CURRENT_AT, p.LAST_ERROR, p.HEALTH, p.CONDITIONS, p.CHECKED_AT FROM "
                    + Dialect.inView(TABLE) + " AS p";

    private TopicStates() {}

    public static String columns(Dialect dialect) {
        return "CONSUMER_GROUP %1$s, TOPIC %1$s, PARTITION_NUMBER %2$s, SOURCE_TABLE %1$s, TARGET_SCHEMA %1$s, TARGET_TABLE %1$s, STATE %1$s, SOURCE_POSITION %1$s, CURRENT_AT %3$s, LAST_ERROR %1$s, HEALTH %1$s, CONDITIONS %1$s, CHECKED_AT %3$s"
                .formatted(
                        dialect.type(ColumnType.TEXT), dialect.type(ColumnType.INT), dialect.type(ColumnType.DATETIME));
    }

    public static void createViewIfMissing(Session session, Dialect dialect) throws SQLException {
        session.execute("CREATE VIEW IF NOT EXISTS " + dialect.table(new TableId(ConnectorSchemas.CONTROL, "STATUS"))
                + " AS " + QUERY);
    }
}
