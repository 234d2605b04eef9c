package io.nificdc.cli;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jline.utils.Signals;

/**
 * Handles Ctrl-C and SIGTERM. Either quits at once, unless a flow is running: then the first one asks for a clean
 * stop.
 */
final class Interrupts {
    private static final int INTERRUPTED = 130;

    private final CountDownLatch stopRequested = new CountDownLatch(1);
    private volatile boolean stopsCleanly;

    private Interrupts() {}

    static Interrupts install(Runnable cleanUpAfterQuitting) {
        Interrupts interrupts = new Interrupts();
        // A shutdown hook alone could neither use the libraries that register their own, nor choose the exit code.
        for (String name : List.of("INT", "TERM")) {
            Signals.register(name, () -> interrupts.handle(cleanUpAfterQuitting));
        }
        return interrupts;
    }

    /** From now on, the first interrupt ends {@link #awaitStopRequest} instead of the process. */
    void allowCleanStop() {
        stopsCleanly = true;
    }

    /** Returns false if the timeout passed without a request to stop. */
    boolean awaitStopRequest(Duration timeout) throws InterruptedException {
        return stopRequested.await(timeout.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void handle(Runnable cleanUpAfterQuitting) {
        if (stopsCleanly && stopRequested.getCount() > 0) {
            stopRequested.countDown();
        } else {
            quit(cleanUpAfterQuitting);
        }
    }

    private static void quit(Runnable cleanUp) {
        // The main thread will fail once its servers are killed, and the user need not see that error.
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
}
