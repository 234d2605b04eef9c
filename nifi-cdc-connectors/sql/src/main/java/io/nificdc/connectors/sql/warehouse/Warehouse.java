package io.nificdc.connectors.sql.warehouse;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.destination.ControlStore;
import io.nificdc.api.destination.Maintenance;
import io.nificdc.api.destination.WritePacing;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.ValueRange;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.dialect.TableFormat;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;

/**
 * What replicated tables and topics need of a SQL destination: sessions, a dialect, a loader, and strategies for the
 * parts of a merge that warehouses do differently.
 */
public interface Warehouse extends AutoCloseable {
    /** What a failure means for the next attempt. */
    enum Fault {
        TRANSIENT,
        /** Another attempt can succeed only if other work had taken the memory. */
        OUT_OF_MEMORY,
        /** The statement timed out, hit an internal error or gave an unknown error, as it may do on every attempt. */
        TIMEOUT_OR_INTERNAL,
        /** Another attempt succeeds once somebody grants a right. */
        DENIED,
        PERMANENT
    }

    /** Stands for rows that have been sent but may not be durable yet. The caller must wait for it exactly once. */
    @FunctionalInterface
    interface PendingLoad {
        PendingLoad DONE = () -> {};

        void await() throws SQLException;
    }

    String uri();

    /** Checks that the warehouse can be written, and creates nothing. */
    List<CheckResult> check();

    /** Returns whether opening a session takes so long that consecutive calls should share one. */
    default boolean hasSlowLogins() {
        return false;
    }

    /** Runs the checks of NiFi's Verify button, which may create objects if they remove them again. */
    default List<CheckResult> verify() {
        return check();
    }

    /** Does what {@link #verify} does, for the way in which Kafka topics are loaded. */
    default List<CheckResult> verifyTopics() {
        return check();
    }

    /** See {@link ControlStore#hasVanished}. */
    boolean hasVanished();

    Dialect dialect();

    /** Returns the same database for a connector whose control tables are in another schema. */
    default Warehouse withControlSchema(String schema) {
        throw new UnavailableException(uri() + " cannot hold the records of a connector with the Control Schema "
                + schema + ". Clear the connector's state");
    }

    ValueRange valueRange();

    default StatementLimits statementLimits() {
        return StatementLimits.ONE_AT_A_TIME;
    }

    default WritePacing writePacing() {
        return WritePacing.IMMEDIATE;
    }

    /** See {@link Destination#warnings}. */
    default List<String> warnings() {
        return List.of();
    }

    TransactionRules transactions();

    UpsertStrategy upserts();

    SnapshotPublisher snapshots();

    default PolicyGuard policies() {
        return PolicyGuard.NONE;
    }

    /** Returns a strategy for one destination, which keeps track of the rows that its merges have written ahead. */
    default LargeValueStrategy newLargeValueStrategy() {
        return LargeValueStrategy.NONE;
    }

    /** Returns the table format that the settings ask for now. */
    TableFormat format(Session session) throws SQLException;

    /** Opens a session that sees all that has been committed. */
    Session connect() throws SQLException;

    /**
     * Returns a table's columns in order, or none if the table does not exist. No transaction may be open if the table
     * may be missing.
     */
    SequencedMap<String, ExistingColumn> columns(Session session, TableId table) throws SQLException;

    /**
     * Returns the role that owns a table, unless that is the session's own. That role's tables may be hidden from this
     * session.
     */
    default Optional<String> otherOwner(Session session, TableId table) throws SQLException {
        return Optional.empty();
    }

    /** Returns the schemas that may have a control table of this name, whichever connector they belong to. */
    default List<String> schemasWith(Session session, String controlTable) throws SQLException {
        return List.of(dialect().controlSchema());
    }

    /**
     * Returns the rights that writing to a control table needs, to be appended to a message. Empty if there are none.
     */
    default String grantAdvice(TableId controlTable) {
        return "";
    }

    /** Creates a schema that holds only journals and load tables, whose values no policy masks. */
    default void createStagingSchema(Session session, String schema) throws SQLException {
        session.execute(dialect().createSchema(schema));
    }

    /** Copies a destination table under another name, unless a table has that name already. */
    void copyTable(Session session, TableId table, TableId copy) throws SQLException;

    /**
     * Sends a batch to a journal or load table. An {@link IOException} means that the batch cannot be read, and that
     * none of it is stored.
     */
    PendingLoad load(TableId table, Batch batch) throws SQLException, IOException;

    /** Throws {@link UnavailableException} for a warehouse that takes only replicated tables. */
    default TopicSupport topics() {
        throw new UnavailableException(uri() + " cannot load Kafka topics. Choose another destination");
    }

    /** See {@link Maintenance#run}. */
    default void maintain() throws SQLException {}

    Fault classify(SQLException failure);

    /** Describes a failure in a few words for the operator. */
    String explain(SQLException failure);

    default UnavailableException unavailable(SQLException failure) {
        return new UnavailableException(uri() + ": " + explain(failure), failure);
    }

    @Override
    void close();
}
