package io.nificdc.connectors.mysql.binlog;

import com.github.shyiko.mysql.binlog.network.ClientCapabilities;
import com.github.shyiko.mysql.binlog.network.protocol.GreetingPacket;
import com.github.shyiko.mysql.binlog.network.protocol.PacketChannel;
import com.github.shyiko.mysql.binlog.network.protocol.command.SSLRequestCommand;
import io.nificdc.connectors.mysql.server.MySqlLogin;
import java.io.IOException;
import java.net.Socket;
import java.sql.SQLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.HostAddress;
import org.mariadb.jdbc.export.ExceptionFactory;
import org.mariadb.jdbc.export.SslMode;
import org.mariadb.jdbc.plugin.TlsSocketPlugin;
import org.mariadb.jdbc.plugin.tls.TlsSocketPluginLoader;

/** Secures a replication connection with the JDBC driver's TLS settings, so that the one URL governs both. */
final class BinlogTls {
    private static final String LIST_SEPARATOR = "[,;\\s]+";

    private BinlogTls() {}

    /** Returns the socket that the channel uses from now on. */
    static Socket secure(Socket plain, PacketChannel channel, GreetingPacket greeting, MySqlLogin login)
            throws IOException {
        Configuration settings = login.configuration();
        HostAddress address = login.address();
        SslMode mode = address.sslMode == null ? settings.sslMode() : address.sslMode;
        boolean offered = (greeting.getServerCapabilities() & ClientCapabilities.SSL) != 0;
        if (mode == SslMode.DISABLE || (mode == SslMode.ALLOW && !offered)) {
            return plain;
        }
        if (!offered) {
            throw new IOException("the server offers no TLS");
        }
        SSLRequestCommand request = new SSLRequestCommand();
        request.setCollation(greeting.getServerCollation());
        channel.write(request);
        try {
            TlsSocketPlugin tls = TlsSocketPluginLoader.get(settings.tlsSocketType());
            SSLSocket socket = tls.createSocket(
                    plain,
                    tls.getSocketFactory(settings, new ExceptionFactory(settings, address), address),
                    address.host);
            socket.setSSLParameters(restricted(socket.getSSLParameters(), settings, mode));
            channel.upgradeToSSL(unused -> socket, null);
            return socket;
        } catch (SQLException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private static SSLParameters restricted(SSLParameters parameters, Configuration settings, SslMode mode) {
        if (mode == SslMode.VERIFY_FULL || mode == SslMode.ALLOW) {
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
        }
        if (settings.enabledSslProtocolSuites() != null) {
            parameters.setProtocols(settings.enabledSslProtocolSuites().split(LIST_SEPARATOR));
        }
        if (settings.enabledSslCipherSuites() != null) {
            parameters.setCipherSuites(settings.enabledSslCipherSuites().split(LIST_SEPARATOR));
        }
        return parameters;
    }
}
