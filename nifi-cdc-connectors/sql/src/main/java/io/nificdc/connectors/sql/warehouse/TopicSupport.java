package io.nificdc.connectors.sql.warehouse;

import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import java.sql.SQLException;

/** What a {@link Warehouse} needs in order to load Kafka topics. */
public interface TopicSupport {
    /** Throws if the login cannot load topics. It creates nothing. */
    default void checkTopics(Session session) throws SQLException {}

    /** Creates the schema for a topic's new table, and forgets the offsets of any earlier table with the same name. */
    void prepareTopicTable(Session session, TableId table) throws SQLException;

    /** Opens an appender, which does not use the session afterwards. */
    Appender appender(Session session, Appender.Request request) throws SQLException;
}
