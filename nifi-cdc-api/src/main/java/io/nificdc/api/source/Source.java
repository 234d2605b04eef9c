package io.nificdc.api.source;

import io.nificdc.api.health.CheckResult;
import java.util.List;
import java.util.Optional;

/**
 * A database whose tables are copied. A new source implements this interface with a {@link SourceCatalog} and a
 * {@link ChangeLog}, and adds the optional parts that its database needs. All parts are thread-safe, and throw
 * {@link UnavailableException} when the connection fails. Getting a part makes no query.
 */
public interface Source extends AutoCloseable {
    /** Says where the data comes from, for provenance. It holds no secret. */
    String uri();

    /** Checks the login, its rights and the server's settings. It reports faults rather than throwing them. */
    List<CheckResult> check();

    SourceCatalog catalog();

    ChangeLog log();

    default Optional<SnapshotBarrier> barrier() {
        return Optional.empty();
    }

    default Optional<LogRetention> retention() {
        return Optional.empty();
    }

    default Optional<RepeatedTransactions> repeats() {
        return Optional.empty();
    }

    @Override
    void close();
}
