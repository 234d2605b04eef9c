package io.nificdc.cli;

import io.nificdc.flows.FlowDescription;
import io.nificdc.flows.nifi.DeployedFlow;
import io.nificdc.flows.nifi.LocalNiFi;
import io.nificdc.flows.nifi.NiFiLogin;
import io.nificdc.servers.copy.Copy;
import io.nificdc.servers.copy.DuckDbCopy;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Configures and starts a flow in a local NiFi, and shows its live view until the time is up or the user stops it. */
final class FlowRunner {
    private static final Duration REFRESH_INTERVAL = Duration.ofSeconds(1);

    private final LocalNiFi nifi;
    private final Duration duration;
    private final Interrupts interrupts;

    FlowRunner(LocalNiFi nifi, Duration duration, Interrupts interrupts) {
        this.nifi = nifi;
        this.duration = duration;
        this.interrupts = interrupts;
    }

    /** Imports and starts the flow, and shows it until it is time to stop. The flow is returned still running. */
    DeployedFlow deployAndWatch(
            FlowDescription description,
            Map<String, String> parameters,
            Function<DeployedFlow, LiveView.Rows> rows,
            Copy copy)
            throws IOException, InterruptedException {
        DeployedFlow flow = DeployedFlow.deploy(nifi.api(), description);
        configure(flow, description, parameters, copy);
        start(flow, copy);
        watch(flow, rows.apply(flow));
        return flow;
    }

    /**
     * Upgrades the flow to the current definition and sets its parameters. Parameters that are not given get their
     * defaults.
     */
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

    void start(DeployedFlow flow, Copy copy) {
        flow.start();
        interrupts.allowCleanStop();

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

    void watch(DeployedFlow flow, LiveView.Rows rows) throws IOException, InterruptedException {
        LiveView view = new LiveView(flow, rows);
        Instant end = Instant.now().plus(duration);
        do {
            nifi.requireAlive();
            view.refresh();
        } while (Instant.now().isBefore(end) && !interrupts.awaitStopRequest(REFRESH_INTERVAL));
        view.finish();
    }

    /**
     * The run continues if NiFi refuses the upgrade, because the cause, such as a queue that the user has added, can
     * be fixed only on the canvas.
     */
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
