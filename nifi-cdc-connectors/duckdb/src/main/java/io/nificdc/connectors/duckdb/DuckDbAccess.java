package io.nificdc.connectors.duckdb;

import io.nificdc.api.support.Backoff;
import io.nificdc.api.support.Polling;
import io.nificdc.connectors.jdbc.Quotes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Properties;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/**
 * Lets processes take turns with a DuckDB file, which only one process can have open. A process that wants the file
 * keeps touching {@code <file>.wanted}, and the connector releases the file for as long as that marker is fresh.
 */
public final class DuckDbAccess {
    /** How long a command waits for the file, which is long because the connector first finishes its merge. */
    public static final Duration PATIENCE = Duration.ofMinutes(2);

    static final Duration POLL = Duration.ofMillis(20);

    /** The marker of a process that has died stops counting after this long. */
    private static final Duration MARKER_LIFE = Duration.ofSeconds(5);

    private static @Nullable Path folderOfQueries;

    /** Says whether a process waits for the file or asks for it. */
    enum Role {
        /** Waits until nobody holds or wants the file. */
        CONNECTOR,
        /** Asks for the file, because a busy connector would otherwise never release it. */
        BORROWER
    }

    private DuckDbAccess() {}

    /** Asks for a file, waits for it and opens it for queries. Closing the connection gives it back. */
    public static Connection borrow(Path file, boolean readOnly, Duration patience) throws SQLException, IOException {
        Path real = file.toRealPath();
        Connection engine = newEngine(folderOfQueries());
        try {
            askAndAttach(engine, real, readOnly ? "READ_ONLY" : "READ_WRITE", patience);
            execute(engine, "USE " + DuckDbDialect.CATALOG);
            if (!readOnly) {
                LargeRowsMarker.keepRowGroups(engine);
                new PrivateFiles(real).prepareLog();
                // The log that was just created would stay behind if the query wrote nothing, and the connector cannot
                // open a log that another user owns. DuckDB removes a log that it has written to, so this statement
                // writes a change that leaves no trace.
                execute(engine, "BEGIN; CREATE SCHEMA _nifi_cdc_query; DROP SCHEMA _nifi_cdc_query; COMMIT");
            }
            return engine;
        } catch (SQLException | IOException | RuntimeException e) {
            engine.close();
            throw e;
        }
    }

    /**
     * Queries get their own temporary folder, because the connector's is private and a query may run as another user.
     */
    private static synchronized Path folderOfQueries() throws IOException {
        if (folderOfQueries == null) {
            folderOfQueries = Files.createTempDirectory("nifi-cdc-queries-");
            folderOfQueries.toFile().deleteOnExit();
        }
        return folderOfQueries;
    }

    /** Attaches a file, and keeps asking for it while another process holds it. */
    static void askAndAttach(Connection engine, Path file, String options, Duration patience)
            throws SQLException, IOException {
        // A file that is free at once needs no request, so a marker beside it is another program's and must stay.
        if (tryAttach(engine, file, options)) {
            return;
        }
        try {
            if (!Polling.until(patience, Backoff.fixed(POLL), () -> attachOrAsk(engine, file, options))) {
                throw heldElsewhere();
            }
        } finally {
            Files.deleteIfExists(marker(file));
        }
    }

    /** Returns false, after asking for the file, if another process holds it. */
    private static boolean attachOrAsk(Connection engine, Path file, String options) throws SQLException {
        if (tryAttach(engine, file, options)) {
            return true;
        }
        try {
            Files.write(marker(file), new byte[0]);
            return false;
        } catch (IOException e) {
            throw new SQLException("the file cannot be asked for: " + e, e);
        }
    }

    static SQLException heldElsewhere() {
        return new SQLTransientException(
                "another process holds the file. Close the program that has it open; nothing is lost meanwhile");
    }

    static boolean isWanted(Path file) {
        return System.currentTimeMillis() - marker(file).toFile().lastModified() < MARKER_LIFE.toMillis();
    }

    private static Path marker(Path file) {
        return file.resolveSibling(file.getFileName() + ".wanted");
    }

    /** Opens an empty in-memory database to attach the file to. The database never downloads extensions. */
    static DuckDBConnection newEngine(Path temporaryFolder) throws SQLException {
        Properties settings = new Properties();
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("temp_directory", temporaryFolder.toString());
        // DuckDB must not take checkpoints by itself, because its log has to be made private again after each one.
        settings.setProperty("checkpoint_threshold", "1000TB");
        Connection engine = new DuckDBDriver().connect("jdbc:duckdb:", settings);
        execute(engine, "SET GLOBAL TimeZone = 'UTC'");
        return engine.unwrap(DuckDBConnection.class);
    }

    /** Returns false if another process holds the file. */
    static boolean tryAttach(Connection engine, Path file, String options) throws SQLException {
        try {
            attach(engine, file, options);
            return true;
        } catch (SQLException e) {
            if (String.valueOf(e.getMessage()).contains("Could not set lock")) {
                return false;
            }
            throw e;
        }
    }

    static void attach(Connection engine, Path file, String options) throws SQLException {
        execute(
                engine,
                "ATTACH " + Quotes.text(file.toString()) + " AS " + DuckDbDialect.CATALOG + " (TYPE duckdb, " + options
                        + ")");
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
