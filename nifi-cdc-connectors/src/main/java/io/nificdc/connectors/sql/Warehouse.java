package io.nificdc.connectors.sql;

import io.nificdc.core.model.Check;
import io.nificdc.core.model.RowReader;
import io.nificdc.core.model.TableId;
import io.nificdc.core.model.TableSchema;
import java.sql.SQLException;
import java.util.List;
import java.util.SequencedMap;

/** What {@link SqlDestination} needs of a system: connections, a dialect and a loader. */
public interface Warehouse extends AutoCloseable {
    String uri();

    List<Check> check();

    /** See {@link Destination#hasVanished}. */
    boolean hasVanished();

    Dialect dialect();

    Session connect() throws SQLException;

    /** A table's column names and types, in order. Empty if it does not exist. Not for use inside a transaction. */
    SequencedMap<String, String> columns(Session session, TableId table) throws SQLException;

    /** Stores all of the rows or none. Trouble with the rows themselves is an {@link UncheckedIOException}. */
    void load(Session session, TableId table, TableSchema schema, String batchId, RowReader rows) throws SQLException;

    /** Whether the same statement may work later. */
    boolean isPassing(SQLException failure);

    /** Whether a statement ran out of memory, which passes only if other work had taken it. */
    boolean isOutOfMemory(SQLException failure);

    /** The failure in a few words for the operator. */
    String explain(SQLException failure);

    @Override
    void close();
}
