package io.nificdc.connectors.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.awaitility.Awaitility.await;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.mysql.server.BinlogOffsets;
import io.nificdc.connectors.mysql.server.LogFiles;
import io.nificdc.servers.mysql.LocalMySql;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.function.Consumer;
import java.util.zip.CRC32;

/** What administrators do to a server's binary log. */
public final class Binlogs {
    public static final int TYPE_IN_HEADER = 4;
    public static final int SIZE_IN_HEADER = 9;

    private Binlogs() {}

    public static String currentFile(LocalMySql server) throws SQLException {
        return server.logEnd().split("/")[0];
    }

    /** Leaves nothing but a new, empty file. A reader that has just gone may hold on to its file for a moment. */
    public static void purge(LocalMySql server) throws SQLException {
        server.execute("FLUSH BINARY LOGS");
        await().until(() -> {
            try (Session session = server.admin()) {
                session.execute("PURGE BINARY LOGS TO ?", currentFile(server));
                return new LogFiles(session).list().size() == 1;
            }
        });
    }

    /** Changes the header of the last event in a closed file that holds a text, and corrects its checksum. */
    public static void forge(Path file, String text, Consumer<ByteBuffer> change) throws IOException {
        byte[] log = Files.readAllBytes(file);
        int mark = new String(log, ISO_8859_1).lastIndexOf(text);
        ByteBuffer whole = ByteBuffer.wrap(log).order(ByteOrder.LITTLE_ENDIAN);
        int start = (int) BinlogOffsets.FIRST_EVENT;
        while (start + whole.getInt(start + SIZE_IN_HEADER) <= mark) {
            start += whole.getInt(start + SIZE_IN_HEADER);
        }
        int checked = whole.getInt(start + SIZE_IN_HEADER) - Integer.BYTES;
        change.accept(whole.slice(start, checked).order(ByteOrder.LITTLE_ENDIAN));
        CRC32 checksum = new CRC32();
        checksum.update(log, start, checked);
        whole.putInt(start + checked, (int) checksum.getValue());
        Files.write(file, log);
    }

    public static Path path(LocalMySql server, String file) throws SQLException {
        try (Session session = server.admin()) {
            return Path.of(session.queryText("SELECT @@log_bin_basename")).resolveSibling(file);
        }
    }

    public static String gtids(LocalMySql server) throws SQLException {
        try (Session session = server.admin()) {
            return session.queryText(server.isMariaDb() ? "SELECT @@gtid_binlog_state" : "SELECT @@gtid_executed");
        }
    }
}
