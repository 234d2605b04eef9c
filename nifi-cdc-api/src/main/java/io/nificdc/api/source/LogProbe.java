package io.nificdc.api.source;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.model.Cascade;
import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.model.SuspectedDrift;
import io.nificdc.api.model.TableId;
import io.nificdc.api.model.TableSchema;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a log only to learn whether one table has changed. A source can use it to find the offset at which a scan of a
 * table without a key is valid.
 */
public final class LogProbe implements AutoCloseable {
    private static final long POLL_MILLIS = 100;
    private static final int MAX_SILENT_POLLS = 100;

    private final ChangeStream stream;
    private final TableId table;
    private final Watcher watcher = new Watcher();
    private long lastChange;

    public LogProbe(ChangeStream stream, TableId table) {
        this.stream = stream;
        this.table = table;
    }

    /**
     * Returns true if the log has no change of the table above {@code after} and up to {@code upTo}. The probe only
     * reads forward, so a later call must not ask about earlier offsets.
     */
    public boolean isQuiet(long after, long upTo) {
        for (int silent = 0; after < upTo && stream.lastCommit().offset() < upTo; ) {
            silent = poll() ? 0 : silent + 1;
            if (silent > MAX_SILENT_POLLS) {
                throw new UnavailableException("The source does not send its log up to where it says that it ends");
            }
        }
        return lastChange <= after;
    }

    /** Treats a damaged log as a transient error, because the log reader decides how to recover from it. */
    private boolean poll() {
        try {
            return stream.poll(watcher, POLL_MILLIS) && !stream.isDrained();
        } catch (DamagedLogException e) {
            throw new UnavailableException(requireNonNull(e.getMessage()), e);
        }
    }

    @Override
    public void close() {
        stream.close();
    }

    private final class Watcher implements ChangeSink {
        @Override
        public boolean wants(TableId other, long offset) {
            return other.equals(table);
        }

        @Override
        public void changes(TableId other, TableSchema schema, long offset, Consumer<Changes> rows) {
            note(other::equals, offset);
        }

        @Override
        public void reserve(long bytes) {}

        @Override
        public void reload(Predicate<TableId> tables, long offset, String reason) {
            note(tables, offset);
        }

        @Override
        public void compare(Predicate<TableId> tables, long offset, SuspectedDrift drift) {}

        @Override
        public void cascade(Cascade cascade, TableSchema parent, long offset, List<ParentChange> changes) {
            indirectCascade(cascade, offset);
        }

        @Override
        public void indirectCascade(Cascade cascade, long offset) {
            note(cascade.child()::equals, offset);
        }

        @Override
        public void ddl(Predicate<TableId> tables, long offset, Ddl ddl) {
            note(tables, offset);
        }

        @Override
        public Optional<SourceTableSchema> expectedSchema(TableId other, @Nullable SourceTableSchema today) {
            return Optional.empty();
        }

        private void note(Predicate<TableId> tables, long offset) {
            lastChange = tables.test(table) ? offset : lastChange;
        }
    }
}
