package io.nificdc.sandbox.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.connectors.duckdb.DuckDbAccess;
import io.nificdc.connectors.sql.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/** Reads the bank's total from the DuckDB file again and again, as another process would. */
final class Auditor implements AutoCloseable {
    final List<Long> totals = new CopyOnWriteArrayList<>();

    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final ScheduledFuture<?> reading;

    Auditor(Bank bank, Path file) {
        reading = thread.scheduleWithFixedDelay(() -> read(bank, file), 0, 700, TimeUnit.MILLISECONDS);
    }

    private void read(Bank bank, Path file) {
        if (Files.notExists(file)) {
            return;
        }
        try (Session copy = new Session(DuckDbAccess.borrow(file, true, Duration.ofMinutes(2)), () -> {})) {
            if (copy.queryLong("SELECT count(*) FROM duckdb_tables() WHERE table_name IN ('checking', 'savings')")
                    == 2) {
                totals.add(copy.queryLong(bank.sumQuery()));
            }
        } catch (SQLException | IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        Throwable failure = reading.isDone() ? reading.exceptionNow() : null;
        thread.close();
        assertThat(failure).isNull();
    }
}
