package io.nificdc.connectors.sql.warehouse;

import io.nificdc.api.destination.Maintenance;
import io.nificdc.api.destination.ControlStore;
import io.nificdc.api.model.ValueRange;

import io.nificdc.api.destination.Batch;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.health.CheckResult;
import io.nificdc.api.model.TableId;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.sql.dialect.Dialect;
import io.nificdc.connectors.sql.dialect.TableFormat;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;

/** What replicated tables and topics need of a system: connections, a dialect and a loader. */
public interface Warehouse extends AutoCloseable {
    /** What a failure means for the next try. */
    enum Fault {
        TRANSIENT,
        /** It passes only if other work had taken the memory. */
        OUT_OF_MEMORY,
        /** The statement timed out, broke down or met an error that is not known, as it may every time. */
        TIMEOUT_OR_INTERNAL,
        /** It passes once somebody grants a right. */
        DENIED,
        PERMANENT
    }

    /** Rows that have been sent. It must be waited for, once. */
    @FunctionalInterface
    interface Commit {
        Commit DONE = () -> {};

        void await() throws SQLException;
    }

    String uri();

    List<CheckResult> check();

    /** See {@link ControlStore#hasVanished}. */
    boolean hasVanished();

    Dialect dialect();

    ValueRange valueRange();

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

    /** The format that the settings ask for now. */
    TableFormat format(Session session) throws SQLException;

    /** A session that sees all that has been committed. */
    Session connect() throws SQLException;

    /** A table's columns, in order. Empty if it does not exist, in which case no transaction may be open. */
    SequencedMap<String, ExistingColumn> columns(Session session, TableId table) throws SQLException;

    /** The role that owns a table, unless that is the session's own. Tables of such a role may be hidden from this one. */
    default Optional<String> otherOwner(Session session, TableId table) throws SQLException {
        return Optional.empty();
    }


    /** Returns the rights that writing to a control table needs, to be appended to a message. Empty if there are none. */
    default String grantAdvice(TableId controlTable) {
        return "";
    }

    /** Copies a destination table under another name, unless a table has that name already. */
    void copyTable(Session session, TableId table, TableId copy) throws SQLException;

    /** An {@link IOException} means that the batch cannot be read, and that none of it is stored. */
    Commit load(TableId table, Batch batch) throws SQLException, IOException;

    /** Comes before a topic's table is created: makes its schema, and forgets the offsets of any table that had its name. */
    void prepareTopicTable(Session session, TableId table) throws SQLException;

    /** The session serves only for opening it. */
    Appender appender(Session session, Appender.Request request) throws SQLException;


    /** See {@link Maintenance#run}. */
    default void maintain() throws SQLException {}


    Fault classify(SQLException failure);

    /** The failure in a few words for the operator. */
    String explain(SQLException failure);

    default UnavailableException unavailable(SQLException failure) {
        return new UnavailableException(uri() + ": " + explain(failure), failure);
    }

    @Override
    void close();
}
