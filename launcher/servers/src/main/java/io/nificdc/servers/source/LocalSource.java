package io.nificdc.servers.source;

import io.nificdc.api.model.TableId;
import io.nificdc.servers.copy.Comparison;
import io.nificdc.servers.copy.Copy;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** A real database on loopback, with a login that has only the rights that the connector needs. */
public interface LocalSource extends AutoCloseable {
    /** mysql, mongodb or postgresql. */
    String system();

    /** The flow's parameters that lead here. */
    Map<String, String> parameters();

    /** Tells of a position, as View State prints it, whether all that was written before this call lies behind it. */
    Predicate<String> endOfLog();

    List<Comparison> compare(Copy copy, List<TableId> tables) throws SQLException, IOException, InterruptedException;

    /** Fills the demo's database, which is called shop, and lets its customers in. */
    Traffic openShop() throws SQLException;

    @Override
    void close();
}
