package io.nificdc.connectors.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.network.Authenticator;
import com.github.shyiko.mysql.binlog.network.ServerException;
import com.github.shyiko.mysql.binlog.network.protocol.ErrorPacket;
import com.github.shyiko.mysql.binlog.network.protocol.GreetingPacket;
import com.github.shyiko.mysql.binlog.network.protocol.PacketChannel;
import com.github.shyiko.mysql.binlog.network.protocol.ResultSetRowPacket;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.QueryCommand;
import io.nificdc.connectors.mysql.server.BinlogOffsets;
import io.nificdc.connectors.mysql.server.MySqlLogin;
import io.nificdc.connectors.mysql.server.MySqlServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.mariadb.jdbc.Configuration;

/**
 * Logs in and requests the binary log, with the binlog library's protocol classes. The library's client class is not
 * used, because it skips events on errors and delivers them from a thread of its own.
 */
public final class BinlogLogin {
    private static final int ERROR_PACKET = 0xFF;
    private static final int END_OF_ROWS = 0xFE;
    /**
     * These settings ask for a heartbeat every second, a first event without a checksum, a long timeout for a reader
     * under back pressure, and MariaDB's own event types.
     */
    private static final String SESSION_SETTINGS =
            "SET @master_heartbeat_period = 1000000000, @source_heartbeat_period = 1000000000,"
                    + " @master_binlog_checksum = 'NONE', @source_binlog_checksum = 'NONE', net_write_timeout = 3600, @mariadb_slave_capability = 4";

    private BinlogLogin() {}

    /** Throws unless the server begins to send a file of its log. */
    public static void tryLog(MySqlLogin login, String serverUuid, String file) throws IOException {
        try (BinlogConnection connection =
                new BinlogConnection(requestLog(login, serverUuid, file, BinlogOffsets.FIRST_EVENT))) {
            connection.next(login.configuration().connectTimeout(), (head, size) -> false);
        }
    }

    /** Returns the socket on which the events will come. Its timeout is how long the server may be silent. */
    static Socket requestLog(MySqlLogin login, String serverUuid, String file, long position) throws IOException {
        Configuration settings = login.configuration();
        Socket plain = new Socket();
        try {
            plain.connect(new InetSocketAddress(login.address().host, login.address().port), settings.connectTimeout());
            plain.setSoTimeout(settings.connectTimeout());
            PacketChannel channel = new PacketChannel(plain);
            GreetingPacket greeting = new GreetingPacket(unlessError(channel.read()));
            Socket socket = BinlogTls.secure(plain, channel, greeting, login);
            new Authenticator(
                            greeting,
                            channel,
                            null,
                            sentAsUtf8(settings.user()),
                            sentAsUtf8(Objects.toString(settings.password(), "")))
                    .authenticate();
            channel.authenticationComplete();
            requireServer(channel, serverUuid);
            channel.write(new QueryCommand(SESSION_SETTINGS));
            unlessError(channel.read());
            // The server disconnects a reader when another connects with the same server id, so each gets a random
            // one.
            long serverId = ThreadLocalRandom.current().nextLong(1L << 30, 1L << 31);
            channel.write(new DumpBinaryLogCommand(serverId, file, position));
            socket.setSoTimeout(settings.socketTimeout());
            return socket;
        } catch (IOException | RuntimeException e) {
            plain.close();
            throw e;
        }
    }

    /** Re-encodes a text so that it is sent as UTF-8, because the library encodes with the JVM's default charset. */
    private static String sentAsUtf8(String text) {
        return new String(text.getBytes(UTF_8), Charset.defaultCharset());
    }

    private static void requireServer(PacketChannel channel, String expected) throws IOException {
        channel.write(new QueryCommand("SELECT " + MySqlServer.IDENTITY));
        skipPastEnd(channel);
        String found = new ResultSetRowPacket(unlessError(channel.read())).getValue(0);
        skipPastEnd(channel);
        if (!found.equals(expected)) {
            throw new IOException(
                    "this is server " + found + ", but the position belongs to the log of server " + expected);
        }
    }

    private static void skipPastEnd(PacketChannel channel) throws IOException {
        byte[] packet;
        do {
            packet = unlessError(channel.read());
        } while ((packet[0] & 0xFF) != END_OF_ROWS);
    }

    static byte[] unlessError(byte[] packet) throws IOException {
        if ((packet[0] & 0xFF) == ERROR_PACKET) {
            ErrorPacket error = new ErrorPacket(Arrays.copyOfRange(packet, 1, packet.length));
            throw new ServerException(error.getErrorMessage(), error.getErrorCode(), error.getSqlState());
        }
        return packet;
    }
}
