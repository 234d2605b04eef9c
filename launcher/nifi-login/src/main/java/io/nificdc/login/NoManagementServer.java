package io.nificdc.login;

import com.sun.net.httpserver.HttpContext;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsServer;
import com.sun.net.httpserver.spi.HttpServerProvider;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * NiFi's management server hands thread dumps, settings and statistics to any local caller, and no setting turns it
 * off. It is NiFi's only use of the JDK's HTTP server, so this provider gives it one that never opens a port.
 */
public final class NoManagementServer extends HttpServerProvider {
    @Override
    public HttpServer createHttpServer(@Nullable InetSocketAddress address, int backlog) {
        return new Unbound();
    }

    @Override
    public HttpsServer createHttpsServer(@Nullable InetSocketAddress address, int backlog) {
        throw new UnsupportedOperationException("This NiFi opens no port but that of its canvas");
    }

    private static final class Unbound extends HttpServer {
        @Override
        public void bind(InetSocketAddress address, int backlog) {}

        @Override
        public InetSocketAddress getAddress() {
            return new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        }

        @Override
        public void start() {}

        @Override
        public void stop(int delay) {}

        @Override
        public void setExecutor(Executor executor) {}

        @Override
        public @Nullable Executor getExecutor() {
            return null;
        }

        @Override
        public @Nullable HttpContext createContext(String path, HttpHandler handler) {
            return null;
        }

        @Override
        public @Nullable HttpContext createContext(String path) {
            return null;
        }

        @Override
        public void removeContext(String path) {}

        @Override
        public void removeContext(HttpContext context) {}
    }
}
