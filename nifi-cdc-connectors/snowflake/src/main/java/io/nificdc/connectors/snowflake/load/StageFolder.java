package io.nificdc.connectors.snowflake.load;

import io.nificdc.connectors.jdbc.Session;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.sql.Statement;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;

/** A folder in a stage. None of these commands needs a running virtual warehouse. */
record StageFolder(String stage, String folder) {
    /** Returns the files' names, each with the time of its upload. */
    NavigableMap<String, Instant> list(Session session) throws SQLException {
        NavigableMap<String, Instant> files = new TreeMap<>();
        session.query(
                        "LIST " + location(""),
                        row -> Map.entry(
                                StringUtils.substringAfterLast(row.getString("name"), "/"),
                                ZonedDateTime.parse(
                                                row.getString("last_modified"), DateTimeFormatter.RFC_1123_DATE_TIME)
                                        .toInstant()))
                .forEach(file -> files.put(file.getKey(), file.getValue()));
        return files;
    }

    /** Returns false if the folder has a file of that name already, which then stays as it is. */
    boolean put(Session session, Path file) throws SQLException {
        String status = transfer(
                session,
                "PUT " + Literals.file(file) + " " + location("") + " AUTO_COMPRESS = FALSE OVERWRITE = FALSE");
        if (!status.equals("UPLOADED") && !status.equals("SKIPPED")) {
            throw new SQLTransientException("a file could not be put in the stage " + stage);
        }
        return status.equals("UPLOADED");
    }

    Path get(Session session, String name, Path localFolder) throws SQLException {
        if (!transfer(session, "GET " + location(name) + " " + Literals.file(localFolder))
                .equals("DOWNLOADED")) {
            throw new SQLTransientException("a file could not be fetched from the stage " + stage);
        }
        return localFolder.resolve(name);
    }

    void remove(Session session, String name) throws SQLException {
        session.execute("REMOVE " + location(name));
    }

    /** Runs a PUT or GET, which the driver does not accept as a prepared statement, and returns its status. */
    static String transfer(Session session, String command) throws SQLException {
        try (Statement statement = session.connection().createStatement()) {
            statement.execute(command);
            ResultSet result = statement.getResultSet();
            return result.next() ? result.getString("status") : "";
        }
    }

    String location(String name) {
        return Literals.text("@" + stage + "/" + folder + "/" + name);
    }
}
