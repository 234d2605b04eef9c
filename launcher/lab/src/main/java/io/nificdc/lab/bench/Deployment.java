package io.nificdc.lab.bench;

import io.nificdc.engine.state.VerificationResult;
import io.nificdc.flows.FlowDescription;
import io.nificdc.flows.SourceKind;
import io.nificdc.flows.nifi.DeployedFlow;
import io.nificdc.flows.nifi.LocalNiFi;
import io.nificdc.servers.process.Checkout;
import io.nificdc.servers.process.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The flow in a freshly started NiFi, ready to be started and timed. */
final class Deployment implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofHours(1);
    private static final Pattern HEAP_AFTER_COLLECTION = Pattern.compile("Pause Full.*M->(\\d+)M");

    private static final Pattern POSITION = Pattern.compile("([^,}]+)[,}]");
    private static final Pattern STORED = Pattern.compile("Stored (\\d+) records");
    private static final Pattern OF_A_REPLAY = Pattern.compile("^Reading stopped at|it began without a snapshot");

    private final LocalNiFi nifi;
    private final DeployedFlow flow;
    private final Supplier<Map<String, String>> merged;
    private boolean replayed;

    Deployment(LocalNiFi nifi, FlowDescription description, Map<String, String> parameters, @Nullable Path recording)
            throws IOException, InterruptedException {
        this.nifi = nifi;
        flow = DeployedFlow.deploy(nifi.api(), description);
        flow.setParameters(parameters);
        flow.getReady();
        merged = flow.watch(
                description.source() instanceof SourceKind ? FlowDescription.MERGE_JOURNAL : description.reader());
        // The first look loads classes in NiFi, which is no part of the run.
        mergedUpTo();
        if (recording != null) {
            jcmd("JFR.start settings=profile dumponexit=true filename=\"" + recording + "\"");
        }
        awaitQuiet();
    }

    private void jcmd(String command) throws IOException, InterruptedException {
        new ProcessBuilder(Checkout.javaTool("jcmd"), Long.toString(process().pid()), command)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start()
                .waitFor();
    }

    /** The JIT goes on with NiFi's own start-up for a while, and DuckDB compresses a first load once it is published. */
    void awaitQuiet() {
        Waiting.until(
                "NiFi to come to rest",
                PATIENCE,
                () -> coresInUse(List.of(process()), Duration.ofSeconds(2)).getFirst() < 0.1);
    }

    static List<Double> coresInUse(List<ProcessHandle> processes, Duration over) throws InterruptedException {
        List<Double> before = processes.stream().map(Usage::cpuSeconds).toList();
        Thread.sleep(over);
        return IntStream.range(0, processes.size())
                .mapToObj(i -> (Usage.cpuSeconds(processes.get(i)) - before.get(i)) * 1e3 / over.toMillis())
                .toList();
    }

    ProcessHandle process() {
        return nifi.process();
    }

    /** Starts the process group, and runs until so many tables are published. NiFi's log tells that at no cost to it. */
    Usage load(int tables) throws IOException {
        return timed(
                "the first load",
                () -> StringUtils.countMatches(Files.readString(nifi.log()), "to INCREMENTAL_REPLICATION") >= tables);
    }

    /** Starts the process group, and runs until its one table has been compared and found equal. */
    Usage verify(long rows) throws IOException {
        Usage usage = timed(
                "the comparison", () -> Files.readString(nifi.log()).contains("has been compared with its source"));
        if (!Files.readString(nifi.log()).contains(new VerificationResult(0, rows, 0, 0, 0, false, null).counts())) {
            throw new IllegalStateException("The copy differs from the source");
        }
        return usage;
    }

    /** Starts the process group, and runs until so many records of a topic are stored. */
    Usage loadRecords(long records) throws IOException {
        return timed(
                "the topic",
                () -> STORED.matcher(Files.readString(nifi.log()))
                                .results()
                                .mapToLong(flush -> Long.parseLong(flush.group(1)))
                                .sum()
                        >= records);
    }

    /** Starts the process group, and runs until the log is merged up to a position. */
    Usage catchUp(String position) throws IOException {
        return catchUp(position::equals);
    }

    Usage catchUp(Predicate<String> isFarEnough) throws IOException {
        return timed("the merge of the backlog", () -> hasMerged(isFarEnough));
    }

    /** The same for a connector that begins at the earliest position, which shows the log's end as merged before it goes back. */
    Usage replay(String position) throws IOException {
        replayed = true;
        return timed(
                "the replay",
                () -> Files.readString(nifi.log()).contains("Merged up to " + position + "\n")
                        && flow.state()
                                .filter(state ->
                                        state.tables().values().stream().allMatch(table -> table.replay() == null))
                                .isPresent());
    }

    private Usage timed(String what, Callable<Boolean> isDone) throws IOException {
        double cpuBefore = Usage.cpuSeconds(process());
        long began = System.nanoTime();
        flow.startProcessors();
        Waiting.until(what, PATIENCE, () -> {
            nifi.requireAlive();
            return isDone.call();
        });
        return new Usage(
                (System.nanoTime() - began) / 1e9,
                Usage.cpuSeconds(process()) - cpuBefore,
                Usage.peakMegabytes(process()));
    }

    /** By NiFi's log, since asking its REST API ten times a second would cost it a tenth of a core. */
    boolean hasMerged(Predicate<String> isFarEnough) throws IOException {
        String lastShown = StringUtils.substringAfterLast(Files.readString(nifi.log()), "merged.position=");
        Matcher position = POSITION.matcher(lastShown);
        return position.lookingAt() && isFarEnough.test(position.group(1));
    }

    /** When the source committed the last transaction that is merged. */
    Instant mergedUpTo() {
        String time = merged.get().getOrDefault("merged.source.time", "");
        return time.isEmpty() ? Instant.MIN : Instant.parse(time);
    }

    /** The megabytes that a full collection leaves in the heap, with the flow running. */
    double liveHeap() throws IOException, InterruptedException {
        jcmd("GC.run");
        return HEAP_AFTER_COLLECTION
                .matcher(Files.readString(nifi.folder().resolve(BenchEnvironment.COLLECTOR_LOG)))
                .results()
                .map(found -> Double.valueOf(found.group(1)))
                .toList()
                .getLast();
    }

    /** Shows the bulletins, since a run that needed a retry has not measured what it says. */
    @Override
    public void close() {
        try (nifi) {
            flow.bulletinsAfter(-1).stream()
                    .filter(bulletin -> !(replayed
                            && OF_A_REPLAY.matcher(bulletin.message()).find()))
                    .forEach(bulletin -> System.out.println("! " + bulletin.source() + ": " + bulletin.message()));
            flow.stop();
        }
    }
}
