package io.nificdc.cli;

import io.nificdc.flows.FlowDescription;
import io.nificdc.flows.nifi.DeployedFlow;
import io.nificdc.flows.nifi.LocalNiFi;
import io.nificdc.flows.nifi.NiFiLogin;
import io.nificdc.servers.copy.Copy;
import io.nificdc.servers.copy.DuckDbCopy;
import io.nificdc.services.api.PropertyValues;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jline.utils.Signals;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that demo and run share, and the loop that shows the live view until it is time to stop. */
final class LiveViewOptions {
    private static final int INTERRUPTED = 130;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            description = "Stop N seconds after the flow has started, not on Ctrl-C.")
    private long seconds = Integer.MAX_VALUE;

    @Option(names = "--port", description = "NiFi's port on 127.0.0.1. By default, any free one.")
    private int port;

    private final CountDownLatch stopRequested = new CountDownLatch(1);

    private volatile boolean watching;

    /** While the view is shown, Ctrl-C asks for an orderly stop. Before and after, it quits at once. */
    void catchInterrupts(Runnable cleanUpAfterQuitting) {
        // A shutdown hook alone could neither use the libraries that register their own, nor choose the exit code.
        for (String name : List.of("INT", "TERM")) {
            Signals.register(name, () -> {
                if (watching && stopRequested.getCount() > 0) {
                    stopRequested.countDown();
                } else {
                    quit(cleanUpAfterQuitting);
                }
            });
        }
    }

    private static void quit(Runnable cleanUp) {
        // The main thread is about to miss its servers, which is no news to the user.
        System.err.close();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            ProcessHandle.current()
                    .children()
                    .filter(ProcessHandle::destroyForcibly)
                    .forEach(server -> server.onExit().join());
            cleanUp.run();
        }));
        System.exit(INTERRUPTED);
    }

    static <T extends Enum<T>> T choice(String option, Class<T> options, String typed, String choices) {
        try {
            return PropertyValues.option(options, typed, choices);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(option + " cannot be '" + typed + "': " + e.getMessage(), e);
        }
    }

    /** The port for NiFi, which is free. */
    int choosePort() throws IOException {
        try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            System.out.println("Starting NiFi on port " + probe.getLocalPort());
            return probe.getLocalPort();
        } catch (BindException e) {
            throw new IOException(
                    "Port " + port + " cannot be used: " + e.getMessage() + ". Choose another --port.", e);
        }
    }

    /** Starts the flow and shows it until it is time to stop. */
    DeployedFlow replicate(
            LocalNiFi nifi,
            FlowDescription description,
            Map<String, String> parameters,
            Function<DeployedFlow, LiveView.Rows> rows,
            Copy copy)
            throws IOException, InterruptedException {
        DeployedFlow flow = DeployedFlow.deploy(nifi.api(), description);
        configure(flow, description, parameters, copy);
        start(nifi, flow, copy);
        watch(nifi, flow, rows.apply(flow));
        return flow;
    }

    /** Brings the flow to the current definition. Parameters that are not given get their defaults. */
    static void configure(DeployedFlow flow, FlowDescription description, Map<String, String> parameters, Copy copy)
            throws IOException {
        if (!flow.hasDefinition(description.file())) {
            upgrade(flow, description.file());
        }
        Map<String, @Nullable String> values = new HashMap<>();
        description
                .parameters()
                .forEach(parameter -> values.put(parameter.getName(), description.defaultOf(parameter)));
        values.putAll(parameters);
        values.putAll(copy.parameters());
        flow.setParameters(values);
    }

    void start(LocalNiFi nifi, DeployedFlow flow, Copy copy) {
        flow.start();
        watching = true;

        System.out.println("\nCanvas:  " + nifi.canvasUrl(flow.groupId()));
        nifi.login()
                .ifPresent(
                        login -> System.out.println(
                                "Login:   " + NiFiLogin.OWNER + ", with the password in " + login.passwordFile()
                                        + "\n         The browser warns of the certificate, which this NiFi has signed itself."));
        System.out.println("Copy:    " + copy.place());
        if (copy instanceof DuckDbCopy duckDb) {
            System.out.println("Query:   ./cdc sql --file '"
                    + duckDb.file().toString().replace("'", "'\\''") + "' \"SHOW ALL TABLES\"   (in another terminal)");
        }
        System.out.println("Stop:    Ctrl-C\n");
    }

    void watch(LocalNiFi nifi, DeployedFlow flow, LiveView.Rows rows) throws IOException, InterruptedException {
        LiveView view = new LiveView(flow, rows);
        Instant end = Instant.now().plusSeconds(seconds);
        do {
            nifi.requireAlive();
            view.refresh();
        } while (Instant.now().isBefore(end) && !stopRequested.await(1, TimeUnit.SECONDS));
        view.finish();
    }

    /** Goes on if NiFi refuses, since the cause, such as a queue that the user added, can be mended only on the canvas. */
    private static void upgrade(DeployedFlow flow, Path definition) throws IOException {
        System.out.println("Upgrading the flow to the current definition");
        try {
            flow.upgrade(definition);
        } catch (IllegalStateException refused) {
            System.out.println("! The flow keeps its older definition, so newer parameters have no effect: "
                    + refused.getMessage());
        }
    }
}
