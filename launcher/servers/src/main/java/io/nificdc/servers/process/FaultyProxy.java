package io.nificdc.servers.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Passes connections on to a port on loopback, and cuts them or leaves them half-open on demand. */
public final class FaultyProxy implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final ServerSocket listener = new ServerSocket(0, 0, LOOPBACK);
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private volatile @Nullable String lastWords;

    private volatile int serverPort;

    public FaultyProxy(int serverPort) throws IOException {
        this.serverPort = serverPort;
        Thread.ofPlatform().daemon().name("proxy").start(this::accept);
    }

    /** As a change in DNS does: the present connections stay where they are. */
    public void leadTo(int otherPort) {
        serverPort = otherPort;
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Closes the present connections, and returns how many there were. */
    public int cut() {
        List<Link> present = List.copyOf(links);
        present.forEach(Link::close);
        return present.size();
    }

    public void cutSilent() {
        links.stream().filter(link -> link.silent).forEach(Link::close);
    }

    /** Drops all that the present connections carry from now on, as a firewall does. Returns how many there are. */
    public int silence() {
        List<Link> present = List.copyOf(links);
        present.forEach(link -> link.silent = true);
        return present.size();
    }

    /** Cuts the next connection that carries this text in one piece, just before it. */
    public void cutAt(String text) {
        lastWords = text;
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                Link link = new Link(listener.accept());
                Thread.ofPlatform().daemon().name("proxy").start(link::open);
            } catch (IOException closed) {
                return;
            }
        }
    }

    private final class Link {
        private final Socket client;
        private final Socket server = new Socket();
        private volatile boolean silent;

        Link(Socket client) {
            this.client = client;
        }

        void open() {
            links.add(this);
            try {
                server.connect(new InetSocketAddress(LOOPBACK, serverPort));
            } catch (IOException serverIsDown) {
                close();
                return;
            }
            Thread.ofPlatform().daemon().name("proxy").start(() -> carry(client, server));
            carry(server, client);
        }

        private void carry(Socket from, Socket to) {
            byte[] buffer = new byte[64 * 1024];
            try {
                to.setTcpNoDelay(true);
                InputStream in = from.getInputStream();
                for (int size = in.read(buffer); size >= 0; size = in.read(buffer)) {
                    if (!silent) {
                        pass(buffer, size, to.getOutputStream());
                    }
                }
            } catch (IOException expected) {
                // A reset ends a connection just as its close does.
            }
            // On a half-open connection, one end does not learn that the other has gone.
            if (!silent) {
                close();
            }
        }

        private void pass(byte[] buffer, int size, OutputStream out) throws IOException {
            String text = lastWords;
            int at = text == null ? -1 : new String(buffer, 0, size, ISO_8859_1).indexOf(text);
            out.write(buffer, 0, at < 0 ? size : at);
            if (at >= 0) {
                lastWords = null;
                close();
            }
        }

        void close() {
            links.remove(this);
            IOUtils.closeQuietly(client, server);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
    }
}
