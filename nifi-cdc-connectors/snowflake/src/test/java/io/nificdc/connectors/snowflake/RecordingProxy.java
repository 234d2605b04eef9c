package io.nificdc.connectors.snowflake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An HTTP proxy that asks for a login, and passes each request on to one port on loopback. It opens no tunnels. */
final class RecordingProxy implements AutoCloseable {
    private static final Pattern LENGTH = Pattern.compile("(?im)^content-length: (\\d+)");

    /** The first line of each request that had the login. */
    final List<String> requests = new CopyOnWriteArrayList<>();

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final int serverPort;
    private final String authorization;

    RecordingProxy(int serverPort, String authorization) throws IOException {
        this.serverPort = serverPort;
        this.authorization = authorization;
        Thread.ofPlatform().daemon().start(this::accept);
    }

    InetSocketAddress address() {
        return InetSocketAddress.createUnresolved("127.0.0.1", listener.getLocalPort());
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                Thread.ofPlatform().daemon().start(() -> serve(client));
            }
        } catch (IOException closed) {
            // The test has ended.
        }
    }

    private void serve(Socket client) {
        try (client) {
            InputStream in = new BufferedInputStream(client.getInputStream());
            String head = readHead(in);
            Matcher length = LENGTH.matcher(head);
            byte[] body = in.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0);
            if (!head.contains(authorization)) {
                answer(client, "407 Login needed\r\nProxy-Authenticate: Basic realm=\"test\"");
                return;
            }
            requests.add(head.lines().findFirst().orElseThrow());
            if (head.startsWith("CONNECT")) {
                answer(client, "403 No tunnels");
            } else {
                forward(head, body, client);
            }
        } catch (IOException gone) {
            // The client has given up.
        }
    }

    /** Each connection carries one request, so the end of the server's stream is the end of its reply. */
    private void forward(String head, byte[] body, Socket client) throws IOException {
        try (Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
            server.getOutputStream().write(closing(head));
            server.getOutputStream().write(body);
            client.getOutputStream().write(closing(readHead(server.getInputStream())));
            server.getInputStream().transferTo(client.getOutputStream());
        }
    }

    private static void answer(Socket client, String status) throws IOException {
        client.getOutputStream().write(closing("HTTP/1.1 " + status + "\r\nContent-Length: 0\r\n\r\n"));
    }

    private static byte[] closing(String head) {
        return head.replaceFirst("\r\n", "\r\nConnection: close\r\n").getBytes(ISO_8859_1);
    }

    private static String readHead(InputStream in) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new IOException("the head is incomplete");
            }
            head.append((char) next);
        }
        return head.toString();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
