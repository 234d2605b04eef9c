package io.nificdc.standin;

import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A streaming channel. Rows are committed when the status is polled, once their delay has passed. Without delays, only
 * the following poll reports that, so a client still has to wait as it does in Snowflake.
 */
final class Channel {
    @FunctionalInterface
    interface Insert {
        /** Inserts the rows, and returns the reason for each row that it rejected. */
        List<String> run() throws SQLException;
    }

    record Status(long writer, long requests, @Nullable String committedToken, long rejected, String lastError) {}

    private record Sent(String token, Insert insert, Instant due) {}

    final Table table;
    private final Settings settings;
    private final List<Sent> uncommitted = new ArrayList<>();
    private long writer;
    private long requests;
    private @Nullable String committedToken;
    private long rejected;
    private String lastError = "";
    private boolean invalid;

    Channel(Table table, Settings settings) {
        this.settings = settings;
        this.table = table;
    }

    /** Fences the previous writer, and discards the rows that it has not committed. */
    synchronized Status open() {
        if (!settings.latency.isNone()) {
            commit(Instant.now());
        }
        uncommitted.clear();
        writer++;
        requests = 0;
        invalid = false;
        return status();
    }

    synchronized void invalidate() {
        uncommitted.clear();
        invalid = true;
    }

    /** Returns false for a writer that has been fenced, or that has skipped or repeated a request. */
    synchronized boolean expects(long sender, long requestsBefore) {
        return !invalid && sender == writer && requestsBefore == requests;
    }

    synchronized boolean accept(long sender, long requestsBefore, String token, Insert insert) {
        if (!expects(sender, requestsBefore)) {
            return false;
        }
        requests++;
        return uncommitted.add(
                new Sent(token, insert, Instant.now().plus(settings.latency.of(Latency.Step.STREAMING_COMMIT))));
    }

    /** Commits the rows that are due and returns the status, or empty if the channel must be reopened. */
    synchronized Optional<Status> poll() {
        Status before = status();
        return commit(Instant.now()) ? Optional.of(settings.latency.isNone() ? before : status()) : Optional.empty();
    }

    /** Commits the rows that are due by a time. Returns false if the channel must be reopened. */
    synchronized boolean commit(Instant dueBy) {
        try {
            while (!uncommitted.isEmpty() && !uncommitted.getFirst().due.isAfter(dueBy)) {
                Sent sent = uncommitted.removeFirst();
                List<String> errors = sent.insert.run();
                rejected += errors.size();
                lastError = errors.isEmpty() ? lastError : errors.getLast();
                committedToken = sent.token;
            }
        } catch (SQLException tableChanged) {
            invalidate();
        }
        return !invalid;
    }

    private Status status() {
        return new Status(writer, requests, committedToken, rejected, lastError);
    }
}
