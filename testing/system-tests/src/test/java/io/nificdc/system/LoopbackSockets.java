package io.nificdc.system;

import static net.bytebuddy.matcher.ElementMatchers.named;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.nio.file.Path;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.asm.Advice;

/** NiFi opens its cluster port on every interface, and no setting narrows that. So a node gets a ServerSocket that does. */
final class LoopbackSockets {
    private LoopbackSockets() {}

    /** Writes the class into the folder, and returns the option with which Java uses it. */
    static String javaOption(Path folder) throws IOException {
        new ByteBuddy()
                .redefine(ServerSocket.class)
                .visit(Advice.to(LoopbackSockets.class).on(named("bind")))
                .make()
                .saveIn(folder.toFile());
        return "--patch-module=java.base=" + folder;
    }

    @Advice.OnMethodEnter
    @SuppressWarnings("UnusedVariable") // Byte Buddy copies the assignment into bind.
    static void narrow(@Advice.Argument(value = 0, readOnly = false) SocketAddress address) {
        address = new InetSocketAddress(
                InetAddress.getLoopbackAddress(), address == null ? 0 : ((InetSocketAddress) address).getPort());
    }
}
